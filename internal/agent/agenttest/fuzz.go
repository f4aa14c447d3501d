package agenttest

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/baton/baton/internal/agent"
)

// Fuzz checks that any bytes give well-formed events, the same in two pieces as whole,
// and that a damaged cursor does no harm.
func Fuzz(f *testing.F, reader agent.Reader) {
	for _, path := range fixtures(f) {
		data := mustRead(f, path)
		f.Add(data, uint(len(data)/2), []byte(`{"offset":-1,"state":[]}`))
	}
	x := fixture{reader: reader, scratch: filepath.Join(f.TempDir(), "fuzzed.jsonl")}
	f.Fuzz(func(t *testing.T, data []byte, cut uint, cursor []byte) {
		// The newline keeps the data from passing for zstd or UTF-16, which may fail to decode.
		data = append([]byte("\n"), data...)
		whole := x.readOn(t, &Reading{}, data)
		_, err := reader.Probe(x.scratch)
		check(t, err)
		expectWellFormed(t, whole)
		if offered := whole.Offered; x.readOn(t, whole, data).Offered != offered {
			t.Errorf("a second reading gave %d more events", whole.Offered-offered)
		}
		if r := x.readOn(t, &Reading{Cursor: cursor}, data); len(r.Events()) != len(whole.Events()) {
			t.Errorf("from a damaged cursor:\n%s\nwant:\n%s", r, whole)
		}
		// Within a damaged line, what can be salvaged depends on how much of it there is.
		end := int(cut % uint(len(data)))
		for whole.Skipped > 0 && data[end] != '\n' {
			end--
		}
		r := x.readOn(t, x.readOn(t, &Reading{}, data[:end+1]), data)
		// Damage before a session's first event may cost its title.
		for _, part := range slices.Concat(r.Sessions, whole.Sessions) {
			if whole.Skipped > 0 {
				part.Session.Title = ""
			}
		}
		// A cursor keeps bytes that are not UTF-8 as the store does, and not as the file has them.
		if r.String() != whole.String() && utf8.Valid(data) {
			t.Errorf("cut after byte %d:\n%s\nwant:\n%s", end, r, whole)
		}
	})
}

func expectWellFormed(t *testing.T, r *Reading) {
	t.Helper()
	for _, e := range r.Events() {
		e.Seq = 1
		if _, err := e.Time.MarshalJSON(); err != nil || e.ID == "" || e.Origin == "" || !e.IsWhole() {
			t.Errorf("ill-formed: %+v", e)
		}
	}
}

// FuzzDocuments is [Fuzz] for a format that is read whole, from a file at place.
func FuzzDocuments(f *testing.F, reader agent.Reader, place string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), place)
	f.Fuzz(func(t *testing.T, text string) {
		Write(t, path, "\n"+text)
		_, err := reader.Probe(path)
		check(t, err)
		r := &Reading{}
		if reader.Read(t.Context(), path, nil, r.Add) != nil {
			return
		}
		expectWellFormed(t, r)
		before := r.String()
		if check(t, reader.Read(t.Context(), path, r.Cursor, r.Add)); r.String() != before {
			t.Errorf("read again:\n%s\nwant:\n%s", r, before)
		}
	})
}

// FuzzDatabases is [Fuzz] for the databases of [RunDatabases]. It changes the text of one cell at a time.
func FuzzDatabases(f *testing.F, reader agent.Reader, place string) {
	var cells []cell
	for _, script := range agent.FilesIn("testdata", ".sql") {
		path := filepath.Join(f.TempDir(), place)
		Database(f, path, string(mustRead(f, script)))
		cells = append(cells, cellsOf(f, path)...)
	}
	const seeds = 16
	for i := 0; i < len(cells); i += max(1, len(cells)/seeds) {
		f.Add(uint(i), cells[i].text, []byte{1})
	}
	f.Fuzz(func(t *testing.T, which uint, text string, cursor []byte) {
		c := cells[which%uint(len(cells))]
		db := OpenDatabase(t, c.path)
		if _, err := db.Exec(c.update, text); err != nil {
			return // the schema forbids it
		}
		defer func() {
			_, err := db.Exec(c.update, c.text)
			check(t, err)
		}()
		expectWellFormed(t, Read(t, reader, c.path))
		h := &History{}
		h.Read(t, reader, c.path)
		before := h.String()
		for _, h.Cursor = range [][]byte{h.Cursor, cursor} {
			if h.Read(t, reader, c.path); h.String() != before {
				t.Errorf("read again:\n%s\nwant:\n%s", h, before)
			}
		}
	})
}

// cell is a text in a database, and the statement that replaces it.
type cell struct{ path, text, update string }

func cellsOf(f *testing.F, path string) (cells []cell) {
	db := OpenDatabase(f, path)
	pairs := func(query string) (all [][2]string) {
		rows, err := db.Query(query)
		check(f, err)
		defer rows.Close()
		for rows.Next() {
			var pair [2]string
			check(f, rows.Scan(&pair[0], &pair[1]))
			all = append(all, pair)
		}
		check(f, rows.Err())
		return all
	}
	for _, column := range pairs(`SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND NOT t.wr AND t.name NOT LIKE 'sqlite%' ORDER BY 1, 2`) {
		for _, row := range pairs(fmt.Sprintf(`SELECT rowid, %[2]q FROM %[1]q WHERE typeof(%[2]q) = 'text'`, column[0], column[1])) {
			cells = append(cells, cell{path, row[1], fmt.Sprintf(`UPDATE %q SET %q = ? WHERE rowid = %s`, column[0], column[1], row[0])})
		}
	}
	return cells
}
