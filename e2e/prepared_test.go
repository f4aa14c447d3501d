//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// prepared returns the answer that the worker has left for a session of an agent, if it holds, and the one from the store.
func (c *chat) prepared(agent string) (left, asked handoff.Injection, holds bool) {
	c.t.Helper()
	env, err := config.NewEnv(func(name string) (value string) {
		for _, variable := range c.env {
			if rest, found := strings.CutPrefix(variable, name+"="); found {
				value = rest
			}
		}
		return value
	})
	c.check(err)
	peek := ingest.Peek{Env: env, Dir: c.dir, Until: time.Now().Add(patience)}
	peek.Policy, err = config.LoadPolicy(env)
	c.check(err)
	peek.Entries, err = spool.List(env.Home)
	c.check(err)
	p, self := project.Locate(c.dir), session.Key{Agent: agent, ID: c.id}
	if left, holds = handoff.Prepared(c.t.Context(), p, peek, self, c.transcript); !holds {
		return left, asked, false
	}
	s, err := store.OpenReadOnly(c.t.Context(), env)
	c.check(err)
	defer s.Close()
	desk, err := handoff.Open(c.t.Context(), s.Reader, p, peek)
	c.check(err)
	desk.Self = self
	asked, err = desk.AtStart(c.t.Context())
	c.check(err)
	return left, asked, true
}

func (w *world) preparedStart() string { return filepath.Join(w.home.Checks(), "next-start") }

func TestAStartIsToldWhatWasPreparedWithTodaysAges(t *testing.T) {
	w := newWorld(t)
	w.past(3*time.Hour).work(retryTask, "send.go", "Deliveries now retry.")
	w.start().told.has("3 hours ago")
	data, err := os.ReadFile(w.preparedStart())
	w.check(err)
	seal := safefile.Seal{Before: "<!-- ", After: " -->\n"}
	answer, _ := seal.Open(data)
	// As it would read had it been prepared two hours ago.
	_, fields, _ := strings.Cut(answer, "\n")
	written := gjson.Get(fields, "Written")
	w.write(w.preparedStart(), string(seal.On(strings.NewReplacer("3 hours ago", "1 hour ago", "Handoff for", "Prepared for",
		written.Str, written.Time().Add(-2*time.Hour).Format(time.RFC3339Nano)).Replace(answer))))
	next := w.start()
	next.told.has("Prepared for main, from claude-code 3 hours ago")
	next.notice.has("3 hours ago")
}

func TestAPreparedStartIsWhatTheStoreWouldSayUntilAnythingChanges(t *testing.T) {
	const asks = "Add a dark theme to the dashboard."
	for name, change := range map[string]func(w *world, last *chat){
		"a commit":         func(w *world, _ *chat) { w.commitByHand("a.go", "Tidy up") },
		"an edit undone":   func(w *world, _ *chat) { w.check(os.Remove(w.abs("dead.go"))) },
		"a branch deleted": func(w *world, _ *chat) { w.git("branch", "-D", "retries") },
		"a switch":         func(w *world, _ *chat) { w.git("switch", "retries") },
		"a memory":         func(w *world, _ *chat) { w.baton("remember", "--yes", "Deploys go out on Tuesdays.") },
		"a drop":           func(w *world, last *chat) { w.baton("drop", last.id) },
		"a prompt":         func(_ *world, last *chat) { last.fire("UserPromptSubmit", "") },
		"a tail":           func(_ *world, last *chat) { last.record("user", asks, nil) },
		"an unhooked file": func(w *world, _ *chat) { w.past(time.Second).ask(asks) },
		"a new exclusion": func(w *world, _ *chat) {
			w.write(filepath.Join(string(w.home), "config.toml"), "exclude = [\"/elsewhere\"]\n")
		},
		"a store that goes": func(w *world, _ *chat) { w.check(os.Remove(w.home.Database())) },
	} {
		t.Run(name, func(t *testing.T) {
			w := onFeature(t)
			w.git("switch", "main")
			last := w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
			next := w.past(0)
			next.record("user", "Its own transcript may be there before its hook fires.", nil)
			left, asked, holds := next.prepared("claude-code")
			if !holds || left != asked || !strings.Contains(left.Context, parkTask) {
				t.Fatalf("holds: %v\nprepared: %+v\nasked: %+v", holds, left, asked)
			}
			change(w, last)
			if left, _, holds := next.prepared("claude-code"); holds {
				t.Errorf("it is still served:\n%s", left.Context)
			}
		})
	}
}

func TestAPreparedStartIsForANewSessionOfOneAgentInOneFolder(t *testing.T) {
	w := newWorld(t)
	last := w.start().work(parkTask, "dead.go", "Failed deliveries are now parked.")
	for name, start := range map[string]struct {
		*chat
		agent string
	}{
		"the same session": {last, "claude-code"},
		"another agent":    {w.past(0), "codex"},
		"a subfolder":      {w.in("docs").past(0), "claude-code"},
	} {
		if _, _, holds := start.prepared(start.agent); holds {
			t.Errorf("it is served to %s", name)
		}
	}
}
