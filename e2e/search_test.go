//go:build unix

package e2e_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// importTalk imports one session for each line of messages, in which user and assistant take turns.
// The ids of the messages are "SESSION.N", counted from 1.
func (w *world) importTalk(name string, sessions ...[]string) {
	w.t.Helper()
	var file strings.Builder
	for s, messages := range sessions {
		for m, words := range messages {
			line, err := json.Marshal(object{
				"session": fmt.Sprint(name, s+1), "id": fmt.Sprintf("%d.%d", s+1, m+1), "role": []string{"user", "assistant"}[m%2],
				"text": words, "time": fmt.Sprintf("2026-%02d-10T12:%02d:00Z", s%12+1, m%60), "cwd": w.dir, "branch": "main",
			})
			w.check(err)
			file.WriteString(string(line) + "\n")
		}
	}
	w.write(w.path(name+".jsonl"), file.String())
	w.baton("import", w.path(name+".jsonl"))
}

// found returns one field of each hit, joined by spaces.
func (w *world) found(field string, args ...string) string {
	w.t.Helper()
	var values []string
	for _, hit := range gjson.Get(w.baton(append([]string{"search", "--json"}, args...)...).s, "hits").Array() {
		values = append(values, hit.Get(field).String())
	}
	return strings.Join(values, " ")
}

func (w *world) finds(want, field string, args ...string) {
	w.t.Helper()
	if got := w.found(field, args...); got != want {
		w.t.Errorf("search %q gives the %ss %q, want %q", args, field, got, want)
	}
}

func TestEveryKindOfQueryFindsItsMessage(t *testing.T) {
	w := newWorld(t)
	w.importTalk("s",
		[]string{"The config is hard to parse, and the main loop is slow."},
		[]string{"Call parseConfig before anything else."},
		[]string{"It is in internal/auth/token.go now."},
		[]string{"The token for internal auth can go."},
		[]string{"dial tcp 10.0.0.7:5432: connect: connection refused"},
		[]string{"That came in with f5cbb41d0c6a4e1f9b2a7c3d8e5f60718293a4b5."},
		[]string{"我们把数据库连接池调大了"},
		[]string{"ログイン画面のバグを直しました"},
		[]string{"결제가 실패했습니다"},
		[]string{"Le café de Łódź est fermé"},
		[]string{"To be or not to be"},
		[]string{"We dropped the queue since jobs were lost on restart."},
	)
	for query, want := range map[string]int{
		"parse config": 2, "parseConfig": 2, "parse_config": 2, "internal/auth/token.go": 3, "connect: connection refused": 5,
		"f5cbb41": 6, "f5cbb41d0c": 6, "连接池": 7, "バグ": 8, "결제": 9, "cafe lodz": 10, `"not to be"`: 11,
		"Why did we drop the queue?": 12, `"hard to parse"`: 1,
	} {
		w.finds(fmt.Sprint("s", want), "session", "--limit", "1", "--", query)
	}
	w.finds("", "session", `"parse to hard"`)
	w.finds("", "session", "池连")
	for _, query := range []string{`"`, `(((`, `* NOT OR AND`, `'; --`, `col:^`, `\`, "%", "NEAR("} {
		w.baton("search", "--json", "--", query).has(`"hits": [`)
	}
}

func TestFiltersNarrowASearch(t *testing.T) {
	w := newWorld(t)
	w.importTalk("s", []string{"Is the flux ready?", "Not the flux."}, []string{"More flux."})
	w.git("checkout", "-b", "feature")
	c := w.start().ask("Look at it").edit("src/cart.go").call("Bash", object{"command": "ls"}).result("flux").reply("Done.").end()

	w.finds(c.id, "session", "--agent", "claude-code", "flux")
	w.finds(c.id, "session", "--branch", "feature", "flux")
	w.git("branch", "--move", "renamed")
	w.finds(c.id, "session", "--branch", "renamed", "flux")
	w.baton("search", "--json", "--agent", "clod", "flux").has("There are: claude-code, generic.")
	w.finds(c.id, "session", "--file", "cart.go", "flux")
	w.finds(c.id, "session", "--file", w.abs("src"), "flux")
	w.finds("", "session", "--file", "art.go", "flux")
	w.finds(c.id, "session", "--role", "tool", "flux")
	w.finds("1.2", "message", "--role", "assistant", "flux")
	w.finds("s2", "session", "--since", "2026-02-10", "--until", "2026-02-10", "flux")
	w.finds(c.id, "session", "--since", "1h", "flux")
	w.finds("s2", "session", "--limit", "1", "What was said of the flux in February 2026?")
	if got := w.found("session", "--sessions", "flux"); len(strings.Fields(got)) != 3 {
		t.Errorf("three sessions give %q", got)
	}
}

func TestCuratedTextComesFirstAndSaysWhereItIsFrom(t *testing.T) {
	w := newWorld(t)
	w.git("checkout", "-b", "retries")
	w.commitRetries()
	w.importTalk("s", []string{"exponential backoff, exponential backoff"})

	w.finds("state artifact", "layer", "exponential", "backoff")
	w.git("checkout", "main")
	w.finds("episode artifact", "layer", "exponential", "backoff")
	w.finds("artifact artifact", "layer", "--layer", "artifact", "exponential", "backoff")
	w.finds("retries", "branch", "--layer", "state", "customers", "recover")
}

func TestOtherProjectsAreSearchedOnlyWhenAllowed(t *testing.T) {
	w := newWorld(t)
	w.write(w.path("blog/post.md"), "")
	w.in(w.path("blog")).importTalk("blog", []string{"The sitemap is rebuilt nightly."}, []string{"A shared word."})
	w.importTalk("shop", []string{"A shared word."})
	agent := w.with("CLAUDECODE=1")

	w.finds("", "session", "sitemap")
	w.finds(w.path("blog"), "elsewhere", "--all", "sitemap")
	w.finds("shop1 blog2", "session", "--all", "shared")
	for _, args := range [][]string{{"search", "--all", "sitemap"}, {"log", "--all"}, {"show", "blog1"}, {"wip", "--all"}, {"handoff", "--session", "blog1"}} {
		if out, err := agent.command("baton", args...).Output(); err == nil {
			t.Errorf("an agent's %q gave %s", args, out)
		}
	}

	w.write(w.path("baton/config.toml"), "[search]\nother_projects = true\n")
	agent.finds("blog1", "session", "sitemap")
	agent.finds("shop1", "session", "shared")
	agent.baton("handoff", "--session", "blog1").has("sitemap")
}

func TestShowWalksFromAHitThroughChunksToTheSessionAndBack(t *testing.T) {
	w := newWorld(t)
	w.write(w.path("baton/config.toml"), "[search]\nwindow = 3\noverlap = 1\n")
	w.importTalk("s", []string{"Speed up the import.", "two", "three", "We chose batches instead of single rows, because commits are slow.", "five", "six", "seven"})

	chunk := gjson.Parse(w.baton("show", "--json", w.found("chunk", "batches")).s)
	if got := chunk.Get("[events.#.id,items.#]").Raw; strings.Join(strings.Fields(got), "") != `[["1.3","1.4","1.5"],1]` {
		t.Errorf("the hit's chunk has the messages and items %s", got)
	}
	w.baton("show", chunk.Get("previous").Str).has("two", "three").lacks("five")
	w.baton("show", chunk.Get("next").Str).has("five", "seven").lacks("After:")
	w.baton("show", chunk.Get("ref").Str).under("Decisions Made").has("commits are slow. [4]")
}
