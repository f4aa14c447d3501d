package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// world is a home folder with one repository and a real store.
type world struct {
	*testing.T
	env    config.Env
	policy config.Policy
	store  *store.Store
	repo   string
	// now is the time of the last line or hook.
	now time.Time
}

func newWorld(t *testing.T) *world {
	home := project.RealPath(t.TempDir())
	w := &world{T: t, repo: filepath.Join(home, "kiln"), now: time.Now().Add(-time.Hour).Truncate(time.Second).UTC()}
	w.env = must(config.NewEnv(func(name string) string {
		return map[string]string{"HOME": home, "BATON_HOME": filepath.Join(home, "baton")}[name]
	}))
	w.store = must(store.Open(t.Context(), w.env))
	t.Cleanup(func() { w.check(w.store.Close()) })
	w.write("kiln/.git/HEAD", "ref: refs/heads/main\n")
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.env.UserHome, name) }

func (w *world) write(name, text string) string {
	w.check(safefile.Write(w.path(name), []byte(text)))
	return w.path(name)
}

func (w *world) tick() time.Time {
	w.now = w.now.Add(time.Second)
	return w.now
}

type object = map[string]any

func line(members object) string { return string(must(json.Marshal(members))) + "\n" }

// record returns a line of the Claude Code session s1. Members in more replace the usual ones.
func (w *world) record(role string, content any, more ...object) string {
	members := object{
		"type": role, "sessionId": "s1", "timestamp": w.tick(), "uuid": fmt.Sprint("u", w.now.Unix()),
		"cwd": w.repo, "gitBranch": "main", "message": object{"content": content},
	}
	for _, m := range more {
		for name, value := range m {
			members[name] = value
		}
	}
	return line(members)
}

func (w *world) user(text string, more ...object) string { return w.record("user", text, more...) }
func (w *world) reply(text string, more ...object) string {
	return w.record("assistant", text, more...)
}

// tool returns a call and its result.
func (w *world) tool(name string, input object, output string) string {
	id := fmt.Sprint("t", w.now.Unix())
	return w.record("assistant", []object{{"type": "tool_use", "id": id, "name": name, "input": input}}) +
		w.record("user", []object{{"type": "tool_result", "tool_use_id": id, "content": output}})
}

var s1 = session.Key{Agent: "claude-code", ID: "s1"}

// hook returns what a hook of a Claude Code session reports.
func (w *world) hook(moment session.Moment, id, transcript, branch string) spool.Entry {
	return spool.Entry{
		Time: w.tick(), Name: w.now.String(), Moment: moment, Session: session.Key{Agent: s1.Agent, ID: id},
		Transcript: transcript, Dir: w.repo, Branch: branch, Head: "abc1234",
	}
}

// ingest does what one run of the worker does.
func (w *world) ingest(entries []spool.Entry, files ...File) Report {
	w.Helper()
	in := must(New(w.store, w.env, w.policy, w.repo))
	w.check(in.Drain(w.Context(), entries))
	w.check(in.Import(w.Context(), files))
	must(in.Outline(w.Context()))
	if failures := in.Report().Failures; len(failures) > 0 {
		w.Fatal(failures)
	}
	return in.Report()
}

func (w *world) load(paths ...string) Report {
	w.Helper()
	var files []File
	for _, path := range paths {
		files = append(files, must(Detect(path))...)
	}
	return w.ingest(nil, files...)
}

func (w *world) sessions() []store.Record {
	return must(w.store.Sessions(w.Context(), store.Everywhere()))
}

func (w *world) events() []session.Event {
	var events []session.Event
	for _, s := range w.sessions() {
		w.check(w.store.Events(w.Context(), store.Everywhere(), s, 1, math.MaxInt, func(e session.Event) error {
			events = append(events, e)
			return nil
		}))
	}
	return events
}

// expect checks the texts of all that is archived, session by session.
func (w *world) expect(want ...string) {
	w.Helper()
	var got []string
	for _, e := range w.events() {
		if e.Kind != session.Observed {
			got = append(got, e.Text)
		}
	}
	if !slices.Equal(got, want) {
		w.Errorf("the archive has %q, want %q", got, want)
	}
}

// hits counts the events that the index has for a word, and that have not been retracted.
func (w *world) hits(word string) int {
	var positions []store.Position
	term := index.Terms(word)[0].Text
	must(0, w.store.Lookup(w.Context(), []string{term}, func(_ int, postings []byte) {
		for run := range index.Runs(postings) {
			if row, isEpisode := store.StreamOwner(run.Stream); !isEpisode {
				run.Each(func(seq, _ int, _ index.Shape) { positions = append(positions, store.Position{row, int64(seq)}) })
			}
		}
	}))
	return len(must(w.store.Admitted(w.Context(), store.Everywhere(), store.Filter{}, append([]store.Position{}, positions...))))
}

// expectNowhere looks for text in the archive, whose blocks are compressed, and in all of baton's files.
func (w *world) expectNowhere(text string) {
	w.Helper()
	places := map[string][]byte{"the archive": must(json.Marshal(w.events()))}
	for _, path := range agent.FilesUnder(string(w.env.Home), "") {
		places[path] = must(os.ReadFile(path))
	}
	for place, data := range places {
		if bytes.Contains(data, []byte(text)) {
			w.Errorf("%s holds %q", place, text)
		}
	}
}

func (w *world) expectSame(what string, got, want any) {
	w.Helper()
	if got, want := must(json.Marshal(got)), must(json.Marshal(want)); !bytes.Equal(got, want) {
		w.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}
