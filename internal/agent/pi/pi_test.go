package pi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/pi"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/session"
)

func TestReader(t *testing.T) { agenttest.Run(t, pi.Agent{}) }

func FuzzReader(f *testing.F) { agenttest.Fuzz(f, pi.Agent{}) }

func header(id string) string { return `{"type":"session","id":"` + id + `","cwd":"/w/kiln"}` + "\n" }

// prompt returns an entry that says its own id.
func prompt(id, parent string, second int) string {
	return fmt.Sprintf(`{"type":"message","id":%q,"parentId":%q,"timestamp":"2026-09-21T14:00:%02dZ","message":{"role":"user","content":%[1]q}}`+"\n", id, parent, second)
}

func TestAMigratedFileAddsNothing(t *testing.T) {
	linear, err := os.ReadFile("testdata/version1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(linear)), "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = strings.TrimSuffix(lines[i], "}") + fmt.Sprintf(`,"id":"e%d","parentId":"e%d"}`, i, i-1)
	}
	r := agenttest.Read(t, pi.Agent{}, "testdata/version1.jsonl")
	before := r.String()
	if err := (pi.Agent{}).Read(t.Context(), agenttest.Write(t, t.TempDir()+"/s.jsonl", strings.Join(lines, "\n")), r.Cursor, r.Add); err != nil || r.String() != before {
		t.Errorf("got %v and:\n%s\nwant:\n%s", err, r, before)
	}
}

func TestAForksCopiesAreKnownAndASharedIDIsNot(t *testing.T) {
	dir, h := t.TempDir(), &agenttest.History{}
	for _, file := range []string{header("a") + prompt("e1", "", 1), header("fork") + prompt("e1", "", 1) + prompt("e2", "e1", 2), header("other") + prompt("e1", "", 3)} {
		h.Cursor = nil
		h.Read(t, pi.Agent{}, agenttest.Write(t, dir+"/s.jsonl", file))
	}
	if got := h.String(); strings.Count(got, "prompt") != 3 || strings.Count(got, "session ") != 3 {
		t.Errorf("want one prompt in each session:\n%s", got)
	}
}

// standing returns the prompts that no rewind has taken back.
func standing(events []session.Event) (prompts []string) {
	for _, e := range events {
		if e.Kind == session.Rewind {
			prompts = prompts[:len(prompts)-1]
		} else {
			prompts = append(prompts, e.Text)
		}
	}
	return prompts
}

func TestComingBackToABranchRestoresIt(t *testing.T) {
	path, h := t.TempDir()+"/s.jsonl", &agenttest.History{}
	file := header("s")
	for i, move := range [][2]string{{"a1", ""}, {"a2", "a1"}, {"a3", "a2"}, {"b2", "a1"}, {"c3", "a2"}} {
		file += prompt(move[0], move[1], i)
		h.Read(t, pi.Agent{}, agenttest.Write(t, path, file))
	}
	whole := agenttest.Read(t, pi.Agent{}, path)
	if got := standing(whole.Events()); !slices.Equal(got, []string{"a1", "a2", "c3"}) || h.String() != whole.String() {
		t.Errorf("%q stand; line by line:\n%s\nat once:\n%s", got, h, whole)
	}
}

func TestTheCurrentBranchAlwaysStands(t *testing.T) {
	path := t.TempDir() + "/s.jsonl"
	property.Check(t, func(t *rapid.T) {
		file, ids, parents := header("s"), []string{""}, map[string]string{}
		for i := range rapid.IntRange(1, 9).Draw(t, "turns") {
			id := fmt.Sprint("e", i)
			parents[id] = rapid.SampledFrom(ids).Draw(t, "parent")
			file, ids = file+prompt(id, parents[id], i), append(ids, id)
		}
		got := standing(agenttest.Read(t, pi.Agent{}, agenttest.Write(t, path, file)).Events())
		for id := ids[len(ids)-1]; id != ""; id = parents[id] {
			if !slices.Contains(got, id) {
				t.Fatalf("%s is not among %q in:\n%s", id, got, file)
			}
		}
	})
}

func TestTranscriptsAreFoundWherePiIsToldToKeepThem(t *testing.T) {
	home := t.TempDir()
	env := config.Env{UserHome: home, Getenv: func(name string) string { return map[string]string{"PI_CODING_AGENT_DIR": "~/pi"}[name] }}
	usual := agenttest.Write(t, home+"/pi/sessions/--w-my.kiln--/s1.jsonl", "")
	moved := agenttest.Write(t, home+"/logs/s2.jsonl", "")
	agenttest.Write(t, home+"/pi/settings.json", `{"sessionDir": "~/logs"}`)
	if got := (pi.Agent{}).Transcripts(env); !slices.Equal(got, []string{usual, moved}) {
		t.Errorf("Transcripts = %q", got)
	}
	if got := (pi.Agent{}).Near(env, filepath.FromSlash("/w/my.kiln"), time.Now()); !slices.Equal(got, []string{usual}) {
		t.Errorf("Near = %q", got)
	}
}

func TestATitleThatIsReadBeforeAnyEventIsKept(t *testing.T) {
	const start = `{"type":"session","id":"s","version":3}` + "\n" + `{"type":"session_info","id":"1","name":"Glaze"}` + "\n"
	path := agenttest.Write(t, t.TempDir()+"/s.jsonl", start)
	r := agenttest.Read(t, pi.Agent{}, path)
	agenttest.Write(t, path, start+`{"type":"message","id":"2","parentId":"1","message":{"role":"user","content":"Begin"}}`+"\n")
	if err := (pi.Agent{}).Read(t.Context(), path, r.Cursor, r.Add); err != nil || len(r.Sessions) != 1 || r.Sessions[0].Session.Title != "Glaze" {
		t.Errorf("got %v and:\n%s", err, r)
	}
}
