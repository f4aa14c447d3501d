package livedb_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/session"
)

const schema = `CREATE TABLE lines (id INTEGER PRIMARY KEY AUTOINCREMENT, chat TEXT, text TEXT, undone INTEGER DEFAULT 0);
	INSERT INTO lines (chat, text) VALUES ('a', 'first');`

// lines is the smallest of formats. It tells onRead of each session that it reads.
type lines struct{ onRead func() }

func (lines) Name() string                             { return "lines" }
func (l lines) Probe(path string) (agent.Probe, error) { return livedb.Probe(path, l) }
func (lines) Recognise(db *livedb.DB) bool             { return db.Has("lines") }

func (l lines) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	return livedb.Read(ctx, path, cursor, l, emit)
}

func (l lines) Sessions(ctx context.Context, db *livedb.DB, _ time.Time) (sessions []livedb.Session, err error) {
	if _, err := db.Table(ctx, "lines", "text"); err != nil {
		return nil, err
	}
	chats, err := db.Query(ctx, "SELECT chat, group_concat(id || text || undone) FROM lines GROUP BY chat")
	for _, chat := range chats {
		id := chat.Text("chat")
		sessions = append(sessions, livedb.Session{ID: id, Stamp: chat.Stamp(), Read: func(ctx context.Context, _ []byte) (c livedb.Content, err error) {
			rows, err := db.Query(ctx, "SELECT * FROM lines WHERE chat = ? ORDER BY id", id)
			c.Session.ID = id
			for _, row := range rows {
				if row.Int("undone") == 1 {
					c.Retract = append(c.Retract, row.Text("id"))
				} else {
					c.Events = append(c.Events, session.Event{ID: row.Text("id"), Kind: session.Prompt, Text: row.Text("text")})
				}
			}
			if l.onRead != nil {
				l.onRead()
			}
			return c, err
		}})
	}
	return sessions, err
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "a #%.db")
	agenttest.Database(t, path, script)
	return path
}

func folderOf(t *testing.T, path string) map[string]string {
	files := map[string]string{}
	for _, file := range agent.FilesIn(filepath.Dir(path), "") {
		data, err := os.ReadFile(file)
		must(t, err)
		files[filepath.Base(file)] = string(data)
	}
	return files
}

func TestLeavesEveryFileAsItWas(t *testing.T) {
	live := build(t, "PRAGMA journal_mode = wal;"+schema)
	_, err := agenttest.OpenDatabase(t, live).Exec("INSERT INTO lines (chat, text) VALUES ('a', 'only in the log')")
	must(t, err)
	copyOf := func(endings ...string) string {
		path := filepath.Join(t.TempDir(), "copy.db")
		for _, ending := range endings {
			must(t, os.WriteFile(path+ending, []byte(folderOf(t, live)[filepath.Base(live)+ending]), 0o600))
		}
		return path
	}
	spent := copyOf("")
	must(t, os.WriteFile(spent+"-wal", []byte(folderOf(t, live)[filepath.Base(live)+"-wal"][:32]), 0o600))
	for name, c := range map[string]struct {
		path   string
		events int
	}{
		"journal":       {build(t, schema), 1},
		"closed":        {copyOf(""), 1},
		"crashed":       {copyOf("", "-wal", "-shm"), 2},
		"without index": {copyOf("", "-wal"), 2},
		"spent log":     {spent, 1},
	} {
		for _, mode := range []os.FileMode{0o700, 0o500} {
			must(t, os.Chmod(filepath.Dir(c.path), mode))
			before := folderOf(t, c.path)
			if got := agenttest.Read(t, lines{}, c.path); got.Offered != c.events || !maps.Equal(before, folderOf(t, c.path)) {
				t.Errorf("%s: %d events, and %d files where there were %d", name, got.Offered, len(folderOf(t, c.path)), len(before))
			}
			must(t, os.Chmod(filepath.Dir(c.path), 0o700))
		}
	}
}

func TestAChangeInTheLogAloneShows(t *testing.T) {
	path := build(t, "PRAGMA journal_mode = wal;"+schema)
	before, err := livedb.Stat(path)
	must(t, err)
	_, err = agenttest.OpenDatabase(t, path).Exec("UPDATE lines SET text = 'other'")
	must(t, err)
	if after, err := livedb.Stat(path); err != nil || after.Size() == before.Size() {
		t.Errorf("the size is still %d: %v", before.Size(), err)
	}
}

func TestTheAgentCanWriteInTheMiddleOfAReading(t *testing.T) {
	for _, mode := range []string{"delete", "wal"} {
		path, written := build(t, "PRAGMA journal_mode = "+mode+";"+schema), false
		h := &agenttest.History{}
		h.Read(t, lines{onRead: func() {
			if !written {
				written = true // with no patience for a lock
				agenttest.Database(t, path, "INSERT INTO lines (chat, text) VALUES ('a', hex(zeroblob(4000))), ('a', 'meanwhile')")
			}
		}}, path)
		if h.Read(t, lines{}, path); strings.Count(h.String(), "first") != 1 || strings.Count(h.String(), "meanwhile") != 1 {
			t.Errorf("%s:\n%s", mode, h)
		}
	}
}

func TestSaysWhyADatabaseCannotBeRead(t *testing.T) {
	locked := build(t, schema)
	_, err := agenttest.OpenDatabase(t, locked).Exec("BEGIN EXCLUSIVE")
	must(t, err)
	torn, garbage := build(t, schema), build(t, schema)
	must(t, os.Truncate(torn, 5000))
	must(t, os.WriteFile(garbage, []byte(strings.Repeat("no database ", 100)), 0o600))
	for path, want := range map[string]string{
		locked: "is locked", torn: "is damaged", garbage: "not an SQLite database",
		build(t, "CREATE TABLE lines (words TEXT)"): "no column lines.text",
	} {
		err := lines{}.Read(t.Context(), path, livedb.Since(nil, time.Now()), (&agenttest.Reading{}).Add)
		if e, ok := errors.AsType[*livedb.Error](err); !ok || !strings.HasPrefix(e.Error(), path) || !strings.Contains(e.Error(), want) || e.Passing != (path == locked) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyWhatChangedIsReadAndPassedOn(t *testing.T) {
	const sessions = 500
	path := build(t, schema+fmt.Sprintf(`CREATE INDEX by_chat ON lines (chat);
		WITH RECURSIVE n(i) AS (SELECT 2 UNION SELECT i + 1 FROM n WHERE i < %d) INSERT INTO lines (chat, text) SELECT i, 'hello' FROM n`, sessions))
	cursor := agenttest.Read(t, lines{}, path).Cursor
	agenttest.Database(t, path, "INSERT INTO lines (chat, text) VALUES ('a', 'second')")
	reads, r := 0, &agenttest.Reading{}
	must(t, lines{onRead: func() { reads++ }}.Read(t.Context(), path, cursor, r.Add))
	if reads != 1 || r.Offered != 1 || len(r.Cursor) > 21*sessions {
		t.Errorf("%d sessions read, %d events, a cursor of %d bytes", reads, r.Offered, len(r.Cursor))
	}
}

func TestFollowingChangesEqualsReadingTheResult(t *testing.T) {
	path := build(t, schema)
	db := agenttest.OpenDatabase(t, path)
	property.Check(t, func(rt *rapid.T) {
		_, err := db.Exec("DELETE FROM lines")
		must(rt, err)
		followed, once := &agenttest.History{}, &agenttest.History{}
		const row = "(SELECT id FROM lines ORDER BY id LIMIT 1 OFFSET %[1]d)"
		for range 8 {
			_, err := db.Exec(fmt.Sprintf(rapid.SampledFrom([]string{
				"INSERT INTO lines (chat, text) VALUES ('a', '%[1]d'), ('b', '%[1]d')",
				"UPDATE lines SET text = text || '!' WHERE id = " + row,
				"UPDATE lines SET undone = 1 WHERE id = " + row,
			}).Draw(rt, "change"), rapid.IntRange(0, 3).Draw(rt, "row")))
			if must(rt, err); rapid.Bool().Draw(rt, "read") {
				followed.Read(t, lines{}, path)
			}
		}
		followed.Read(t, lines{}, path)
		if once.Read(t, lines{}, path); followed.String() != once.String() {
			rt.Fatalf("followed:\n%s\nat once:\n%s", followed, once)
		}
	})
}

func TestRowsThatAreDeletedOrWrittenAnewAreKeptOnce(t *testing.T) {
	path, h := build(t, schema+"INSERT INTO lines (chat, text) VALUES ('a', 'second')"), &agenttest.History{}
	h.Read(t, lines{}, path)
	agenttest.Database(t, path, "DELETE FROM lines; INSERT INTO lines (chat, text) VALUES ('a', 'second'), ('a', 'third')")
	h.Read(t, lines{}, path)
	for _, text := range []string{"first", "second", "third"} {
		if strings.Count(h.String(), text) != 1 {
			t.Errorf("%q is not there once:\n%s", text, h)
		}
	}
}
