package ingest

import (
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// twoTurns returns the lines of two turns on two branches, and the hook that ended each.
func (w *world) twoTurns() (turns []string, hooks []spool.Entry) {
	todos := func(status string) string {
		return w.tool("TodoWrite", object{"todos": []object{{"content": "Add the cap", "status": "completed"}, {"content": "Test the cap", "status": status}}}, "ok")
	}
	first := w.user("Cap the kiln") + w.tool("Edit", object{"file_path": "heat.go"}, "ok") + todos("pending") + w.reply("The kiln now stops at 1200.")
	hooks = append(hooks, w.hook(session.TurnEnded, "s1", w.path("s1.jsonl"), "main"))
	second := w.user("Test it") + w.tool("Write", object{"file_path": "heat_test.go"}, "ok") + todos("completed") + w.reply("The cap has a test.")
	hooks = append(hooks, w.hook(session.TurnEnded, "s1", w.path("s1.jsonl"), "cap"))
	return []string{first, strings.ReplaceAll(second, `"main"`, `"cap"`)}, hooks
}

func TestEachTurnLeavesItsDeltaOnce(t *testing.T) {
	for _, lagging := range []bool{false, true} {
		w := newWorld(t)
		turns, hooks := w.twoTurns()
		if w.write("s1.jsonl", turns[0]); !lagging {
			w.ingest(hooks[:1])
		}
		w.write("s1.jsonl", turns[0]+turns[1])
		w.ingest(hooks)
		w.ingest(hooks) // as after a crash before the spool was emptied
		var got []any
		for _, e := range w.events() {
			if e.Kind == session.Observed {
				got = append(got, e.Seq, e.Branch, e.Delta)
			}
		}
		w.expectSame("deltas", got, []any{
			7, "main",
			session.Delta{Moment: session.TurnEnded, Head: "abc1234", Files: []string{"heat.go"}, Todos: []session.Todo{{Text: "Test the cap", Status: session.TodoPending}}},
			14, "cap",
			session.Delta{Moment: session.TurnEnded, Head: "abc1234", Files: []string{"heat_test.go"}},
		})
	}
}

func TestAStartPicksUpWhatACrashedSessionLeft(t *testing.T) {
	w := newWorld(t)
	w.ingest([]spool.Entry{w.hook(session.Started, "s1", w.path("s1.jsonl"), "main")})
	w.write("s1.jsonl", w.user("Fire it"))
	in := must(New(w.store, w.env, w.policy, w.repo))
	w.check(in.Drain(t.Context(), []spool.Entry{w.hook(session.Started, "s2", "", "main"), {Name: "left empty by a power cut"}}))
	w.expect("Fire it")
	for _, s := range w.sessions() {
		if in.IsOver(s) != (s.Key == s1) {
			t.Errorf("%s: over = %v", s.ID, in.IsOver(s))
		}
	}
}

func TestASwitchOfBranchIsReadFromGitsOutput(t *testing.T) {
	for output, want := range map[string]string{
		"Switched to a new branch 'cap'\n":       "cap",
		"M\theat.go\nSwitched to branch 'cap'\n": "cap",
		"notes.txt\nSwitched to branch 'cap'\n":  "",
	} {
		if got := switchedTo(session.Event{Kind: session.Result, Text: output}); got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestTheStoredDigestIsWhatTheArchiveFoldsTo(t *testing.T) {
	w := newWorld(t)
	turns, hooks := w.twoTurns()
	text := ""
	for i, turn := range turns {
		for line := range strings.Lines(turn) {
			text += line
			w.load(w.write("s1.jsonl", text))
		}
		w.ingest(hooks[i : i+1])
	}
	w.load("../agent/claudecode/testdata/plans.jsonl", "../agent/codex/testdata", "../agent/generic/testdata")
	for _, s := range w.sessions() {
		var stored digest.Digest
		w.check(w.store.Digest(t.Context(), s, digest.Version, &stored))
		w.expectSame(s.ID, must(refold(t.Context(), w.store.Reader, s)), &stored)
	}
}

func (w *world) view() *View {
	p := project.Locate(w.repo)
	return Stored(w.store.Reader, must(w.store.ScopeOf(w.Context(), p.Checkout(), p.Keys())))
}

func (w *world) peek(entries []spool.Entry, until time.Time) *View {
	v := w.view()
	w.check(v.Peek(w.Context(), Peek{Env: w.env, Policy: w.policy, Dir: w.repo, Entries: entries, Until: until}))
	return v
}

func TestAPeekTellsWhatTheWorkerLaterStores(t *testing.T) {
	for name, prepare := range map[string]func(w *world) []spool.Entry{
		"nothing stored": func(w *world) []spool.Entry {
			turns, hooks := w.twoTurns()
			w.write("s1.jsonl", turns[0]+turns[1])
			return hooks
		},
		"an unread tail that repeats a line": func(w *world) []spool.Entry {
			turns, hooks := w.twoTurns()
			w.write("s1.jsonl", turns[0])
			w.ingest(hooks[:1])
			w.write("s1.jsonl", turns[0]+turns[1]+turns[0]+w.user("Now <private>quietly</private> fire it"))
			return hooks[1:]
		},
		"a fork and its original": func(w *world) []spool.Entry {
			original, fork := w.forked("logs")
			return []spool.Entry{w.hook(session.TurnEnded, "s1", original, "main"), w.hook(session.TurnEnded, "fork", fork, "main")}
		},
		"an excluded folder": func(w *world) []spool.Entry {
			w.policy.Exclude = []string{w.path("kiln/diary")}
			path := w.write("s1.jsonl", w.user("Cap the kiln")+w.user("Dear journal", object{"cwd": w.path("kiln/diary")}))
			return []spool.Entry{w.hook(session.Prompted, "s1", path, "main")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			entries := prepare(w)
			stored := len(w.events())
			v := w.peek(entries, time.Now().Add(time.Hour))
			all := store.WorkQuery{Limit: 9}
			works, index := must(v.Works(t.Context(), all)), must(v.Index(t.Context(), 9))
			if len(works) == 0 || v.Unread != 0 || len(w.events()) != stored {
				t.Fatalf("the peek found %d works, left %d files unread, and stored %d events", len(works), v.Unread, len(w.events())-stored)
			}
			w.ingest(entries)
			w.expectSame("works", works, must(w.view().Works(t.Context(), all)))
			w.expectSame("index", index, must(w.view().Index(t.Context(), 9)))
		})
	}
}

func TestAPeekThatIsOutOfTimeSaysSo(t *testing.T) {
	w := newWorld(t)
	v := w.peek([]spool.Entry{w.hook(session.Prompted, "s1", w.write("s1.jsonl", w.user("Fire it")), "main")}, w.now)
	if index := must(v.Index(t.Context(), 9)); v.Unread != 1 || len(index) != 0 {
		t.Errorf("got %d unread and %+v", v.Unread, index)
	}
}
