//go:build unix

package e2e_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"
)

// factIDs returns the ids of the suggested facts, as --apply takes them.
func factIDs(result gjson.Result) string {
	var ids []string
	for _, id := range result.Get(`suggestions.#(kind=="memory")#.id`).Array() {
		ids = append(ids, id.Str)
	}
	return strings.Join(ids, ",")
}

func TestOnlyAcceptedFactsThatFitTogetherReachHermes(t *testing.T) {
	w := retroWorld(t, "mailer", "packages", "payments", "chatalerts", "certs")
	memory, known := w.path("home/.hermes/memories/MEMORY.md"), "Zoë prefers tea.\n§\nThe Mattermost incoming webhook only accepts JSON."
	w.write(memory, known)
	w.write(w.path("home/.hermes/config.yaml"), "memory:\n  memory_char_limit: 400\n")
	result := w.retro()
	if (text{t, result.Get("notes").Raw}).has("400 characters", "no room for 1 suggestion"); t.Failed() {
		t.FailNow()
	}
	text{t, result.Get("suggestions").Raw}.lacks("Mattermost")
	ids := factIDs(result)
	w.with("HERMES_SESSION_ID=s").tries(1, "", "retro", "--agent", "hermes", "--apply", ids).has("only a person")
	w.tries(1, "", "retro", "--agent", "hermes", "--apply", ids+",ffffff").has("ffffff")
	w.tries(0, "", "retro", "--agent", "hermes", "--review")
	if w.fileText(memory).s != known {
		t.Fatal("the memory was changed unasked")
	}

	applyWhileHermesWrites := func(content string) int {
		lock := flock.New(memory + ".lock")
		w.check(lock.Lock())
		cmd := w.command("baton", "retro", "--agent", "hermes", "--apply", ids)
		warnings, err := cmd.StderrPipe()
		w.check(err)
		exited, gone := w.launch(cmd)
		defer gone()
		_, err = warnings.Read(make([]byte, 1)) // the note on the limit comes once the memory has been read
		w.check(err)
		w.write(memory, content)
		w.check(lock.Unlock())
		_, _ = io.Copy(io.Discard, warnings)
		return exited()
	}
	grown := known + "\n§\n" + strings.Repeat("x", 150)
	if code := applyWhileHermesWrites(grown); code != 1 || w.fileText(memory).s != grown {
		t.Errorf("with no room left: exit %d, and the memory is:\n%s", code, w.fileText(memory).s)
	}
	w.write(memory, known)
	known = strings.Replace(known, "tea", "gin", 1)
	code := applyWhileHermesWrites(known)
	if got := w.fileText(memory).has(known+"\n§\n").hasTimes(2+strings.Count(ids, ","), "\n§\n").lacks("\n\n").s; code != 0 || utf8.RuneCountInString(got) > 400 {
		t.Errorf("exit %d, and the memory is:\n%s", code, got)
	}
	if again := factIDs(w.retro()); again != "" {
		t.Errorf("%s are suggested again", again)
	}
}

func TestASkillIsPatchedWithWhatItLacks(t *testing.T) {
	w := retroWorld(t, "certs")
	skill, original := w.path("home/.hermes/skills/ops/vpn/SKILL.md"), "---\nname: vpn\ndescription: Look after the VPN\n---\nRun `easyrsa renew server nopass`.\n"
	w.write(skill, original)
	w.write(w.path("home/.hermes/skills/cooking/SKILL.md"), "Boil water.\n")
	w.baton("retro", "--agent", "hermes").has("ID  ", "--- "+skill, "+easyrsa gen-crl", "evidence: workflow/").lacks("cooking")
	w.tries(0, "apply\nnever\n", "retro", "--agent", "hermes", "--review").hasTimes(1, "Applied")
	w.fileText(skill).has(original, "easyrsa gen-crl")
	w.baton("retro", "--agent", "hermes", "--json").has(`"suggestions": []`)
}

func TestACodingAgentIsTaughtInItsOwnFile(t *testing.T) {
	w := retroWorld(t)
	w.write("CLAUDE.md", "# Rules\r\n\r\nBe brief.")
	w.start().ask("Checkout crashes for EU carts, fix it.").fails("python3 checkout.py", keyError(w.dir, "tax", "EU", 12)).edit("rates.json").
		passes("python3 checkout.py").reply("The root cause was that `rates.json` is generated without the EU region.").end()
	running := w.start().ask("Search crashes, fix it.").fails("make test", "error: index out of range").edit("find.py").passes("make test").reply("The root cause was an empty query.")
	result := gjson.Parse(w.baton("retro", "--json").s)
	text{t, findingOf(result, running.id).Raw}.has("not over yet")
	w.baton("retro", "--apply", factIDs(result))
	w.fileText("CLAUDE.md").has("# Rules\r\n\r\nBe brief.\r\n\r\n## Lessons from past sessions\r\n\r\n- ", "without the EU region")
}

func TestRetroHasASkillAndAWeeklySchedule(t *testing.T) {
	w := retroWorld(t, "certs")
	skill := w.path("home/.hermes/skills/baton-retro/SKILL.md")
	w.baton("retro", "--install-skill").has(skill)
	w.fileText(skill).has("analyze recent sessions", "`baton retro --agent hermes`")
	w.with("HERMES_SESSION_ID=s").baton("retro", "--agent", "hermes").has("<baton>", "created: ")

	w.write(w.path("tools/crontab"), "#!/bin/sh\nif [ \"$1\" != -l ]; then /bin/cat >\"$HOME/table\"; elif [ -f \"$HOME/table\" ]; then /bin/cat \"$HOME/table\"; fi\n")
	w.check(os.Chmod(w.path("tools/crontab"), 0o700))
	w = w.with("PATH=" + bin + ":" + w.path("tools"))
	w.tries(2, "", "retro", "--schedule", "--apply", "abcdef")
	w.baton("retro", "--schedule", "--agent", "hermes", "--dir", "weekly").has("cron")
	for path := range w.filesUnder(w.home.Schedules()) {
		if strings.HasSuffix(path, ".sh") {
			cmd := w.command("baton")
			cmd.Path, cmd.Args, cmd.Dir = "/bin/sh", []string{"sh", path}, w.root
			w.run(cmd)
		}
	}
	if len(w.filesUnder("weekly")) != 1 {
		t.Error("the scheduled run wrote no doc")
	}
	w.baton("uninstall", "--yes")
	w.fileText(w.path("home/table")).lacks("retro")
	if _, err := os.Stat(skill); err == nil {
		t.Error("uninstall left the skill")
	}
}

// hindsight is a mock that can be made to misbehave.
type hindsight struct {
	sync.Mutex
	mood     string
	requests []string
	sent     map[string]int
}

func (h *hindsight) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	h.Lock()
	mood := h.mood
	h.requests = append(h.requests, r.Method+" "+r.URL.Path)
	reply := object{"status": "healthy"}
	switch {
	case mood == "sick", mood == "full" && r.Method == http.MethodPost:
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.Method == http.MethodPost && mood != "slow":
		for _, id := range gjson.GetBytes(body, "items.#.document_id").Array() {
			h.sent[id.Str]++
		}
		reply = object{"success": true, "operation_id": "op"}
	case strings.HasSuffix(r.URL.Path, "/op"):
		reply = object{"status": mood}
	}
	h.Unlock()
	if mood == "asleep" || mood == "slow" && r.Method == http.MethodPost {
		<-r.Context().Done()
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func TestHindsightIsCaughtUpWithAfterAnyTrouble(t *testing.T) {
	w := retroWorld(t, "mailer", "certs")
	w.write(w.path("home/.hermes/hindsight/config.json"), `{"bank_id": "mine"}`)
	mock := &hindsight{sent: map[string]int{}}
	server, down := httptest.NewServer(mock), httptest.NewServer(nil)
	defer server.Close()
	down.Close()
	w.tries(0, "", "retro", "--agent", "hermes", "--hindsight", down.URL).has("cannot be reached", "catches up on 2 docs", "created: ")
	w.tries(2, "", "retro", "--hindsight", "nowhere").has("http://")
	w = w.with("BATON_HINDSIGHT_URL=" + server.URL)
	if w.retro("--dry-run"); len(mock.requests) > 0 {
		t.Errorf("a dry run made %q", mock.requests)
	}
	for _, step := range []struct {
		mood, seconds, says string
		times               int
	}{
		{"sick", "40", "answered 503", 0},
		{"asleep", "0.4", "did not answer in time", 0},
		{"full", "40", "answered 503", 0},
		{"slow", "2", "did not answer in time", 0},
		{"failed", "40", "could not process", 1},
		{"processing", "4", "still working", 2},
		{"completed", "40", "has every doc in bank mine; 0 sent", 2},
	} {
		mock.Lock()
		mock.mood = step.mood
		mock.Unlock()
		w.write(string(w.home)+"/config.toml", "[retro]\nhindsight_timeout = "+step.seconds)
		w.tries(0, "", "retro", "--agent", "hermes").has(step.says)
		mock.Lock()
		if counts := slices.Collect(maps.Values(mock.sent)); step.times > 0 && !slices.Equal(counts, []int{step.times, step.times}) || step.times == 0 && len(counts) > 0 {
			t.Errorf("when %s, the docs have been sent %v times, want %d", step.mood, counts, step.times)
		}
		mock.Unlock()
	}
	text{t, strings.Join(mock.requests, "\n")}.has("GET /health\nPOST /v1/default/banks/mine/memories").lacks("DELETE")
}
