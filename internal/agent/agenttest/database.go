package agenttest

import (
	"cmp"
	"context"
	"database/sql" //nolint:depguard // to stand in for an agent, which writes
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/session"
)

// RunDatabases is [Run] for the NAME.sql files in testdata, each of which builds
// a database at place, a path such as "agents/main/state.db". Lines that start
// "-- later" divide it into steps, which add rows or change them in place.
func RunDatabases(t *testing.T, reader agent.Reader, place string) {
	paths := agent.FilesIn("testdata", ".sql")
	if len(paths) == 0 {
		t.Fatal("testdata has no .sql files")
	}
	for _, path := range paths {
		d := database{reader: reader, place: place, script: string(mustRead(t, path))}
		built := d.build(t, d.script)
		d.whole = Read(t, reader, built)
		f := fixture{reader: reader, path: built, whole: d.whole}
		t.Run(strings.TrimSuffix(filepath.Base(path), ".sql"), func(t *testing.T) {
			t.Run("gives the expected events", fixture{path: strings.TrimSuffix(path, ".sql") + ".jsonl", whole: d.whole}.givesExpectedEvents)
			t.Run("is claimed by its reader alone", f.isClaimedByItsReader)
			t.Run("keeps injected text out", f.keepsInjectedTextOut)
			t.Run("reads the same step by step", d.readsTheSameInSteps)
			t.Run("adds nothing when read again", d.addsNothingAgain)
			t.Run("names a schema that it does not know", d.refusesUnknownSchema)
		})
	}
}

// Database runs SQL on the database at path, which is made if need be.
func Database(t testing.TB, path, script string) {
	t.Helper()
	db := OpenDatabase(t, path)
	_, err := db.Exec(script)
	check(t, errors.Join(err, db.Close()))
}

// OpenDatabase opens a database as its agent would, until the test is over.
func OpenDatabase(t testing.TB, path string) *sql.DB {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
	check(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

type database struct {
	reader        agent.Reader
	place, script string
	whole         *Reading
}

func (d database) build(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), d.place)
	Database(t, path, script)
	return path
}

func (d database) readsTheSameInSteps(t *testing.T) {
	path, h := d.build(t, "PRAGMA journal_mode = wal"), &History{}
	live := OpenDatabase(t, path)
	for step := range strings.SplitSeq(strings.ReplaceAll(d.script, "\n-- later", "\x00--"), "\x00") {
		_, err := live.Exec(step)
		check(t, err)
		h.Read(t, d.reader, path)
	}
	once := &History{}
	if once.Read(t, d.reader, path); h.String() != once.String() {
		t.Errorf("step by step:\n%s\nat once:\n%s", h, once)
	}
}

func (d database) addsNothingAgain(t *testing.T) {
	path, h := d.build(t, d.script), &History{}
	h.Read(t, d.reader, path)
	r := &Reading{}
	if check(t, d.reader.Read(t.Context(), path, h.Cursor, r.Add)); r.Offered > 0 {
		t.Errorf("a second reading gave %d events", r.Offered)
	}
	for _, e := range d.whole.Events() {
		if len(e.Text) > 8 && strings.Contains(string(h.Cursor), e.Text) {
			t.Errorf("the cursor holds %q", e.Text)
		}
	}
	before := h.String()
	for _, h.Cursor = range [][]byte{nil, livedb.Since(nil, time.Unix(1, 0)), h.Cursor[:len(h.Cursor)/2]} {
		if h.Read(t, d.reader, path); h.String() != before {
			t.Errorf("without its cursor:\n%s\nwant:\n%s", h, before)
		}
	}
}

func (d database) refusesUnknownSchema(t *testing.T) {
	path := d.build(t, "CREATE TABLE conversations_v9 (id TEXT)")
	err := d.reader.Read(t.Context(), path, nil, (&Reading{}).Add)
	if _, ok := errors.AsType[*livedb.Error](err); !ok || !strings.Contains(err.Error(), "schema that this baton does not know") {
		t.Errorf("got %v", err)
	}
}

// History follows a database as the store does, through retractions and revisions.
type History struct {
	Cursor   []byte
	sessions []*agent.Part
	seq      int
}

// Read takes in what has changed.
func (h *History) Read(t testing.TB, reader agent.Reader, path string) {
	t.Helper()
	check(t, reader.Read(context.Background(), path, h.Cursor, func(batch agent.Batch) error {
		h.Cursor = batch.Cursor
		for _, part := range batch.Parts {
			h.add(part)
		}
		return nil
	}))
}

func (h *History) add(part *agent.Part) {
	identityOf := func(e session.Event) string { return cmp.Or(e.Identity, e.ID) }
	i := slices.IndexFunc(h.sessions, func(p *agent.Part) bool { return p.Session.Key == part.Session.Key })
	if i < 0 {
		i, h.sessions = len(h.sessions), append(h.sessions, &agent.Part{})
	}
	kept := h.sessions[i]
	if kept.Session = part.Session; part.Whole {
		seqs, named := map[string]int{}, part.Identities()
		for _, e := range kept.Events {
			if slices.Contains(named, identityOf(e)) {
				seqs[identityOf(e)] = e.Seq
			}
		}
		part.Reconcile(kept.Events, seqs)
	}
	kept.Events = slices.DeleteFunc(kept.Events, func(e session.Event) bool { return slices.Contains(part.Retract, identityOf(e)) })
	for _, e := range part.Events {
		has := func(p *agent.Part) bool {
			return p.Session.Source == part.Session.Source && slices.ContainsFunc(p.Events, func(old session.Event) bool { return identityOf(old) == identityOf(e) })
		}
		if !slices.ContainsFunc(h.sessions, has) {
			h.seq++
			e.Seq = h.seq
			kept.Events = append(kept.Events, e)
		}
	}
}

// Events returns the events of all sessions.
func (h *History) Events() []session.Event { return (&Reading{Sessions: h.sessions}).Events() }

// String is like [Reading.String], with the sessions in the order of their ids.
func (h *History) String() string {
	sessions := slices.DeleteFunc(slices.Clone(h.sessions), func(p *agent.Part) bool { return len(p.Events) == 0 })
	slices.SortFunc(sessions, func(a, b *agent.Part) int { return cmp.Compare(a.Session.ID, b.Session.ID) })
	return (&Reading{Sessions: sessions}).String()
}
