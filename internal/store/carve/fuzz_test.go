package carve_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/store/carve"
)

// FuzzPages writes over a part of one page of a database. The rows of a table on other pages must all be found.
func FuzzPages(f *testing.F) {
	const pageBytes = 512
	path := filepath.Join(f.TempDir(), "small.db")
	agenttest.Database(f, path, `PRAGMA page_size = 512; CREATE TABLE safe (t); INSERT INTO safe VALUES ('kept');
		CREATE TABLE hit (n, r, b); CREATE INDEX by_number ON hit (n);
		WITH RECURSIVE numbers (n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers WHERE n < 12) INSERT INTO hit SELECT n << 5 * n, n / 7.0, zeroblob(60 * n) FROM numbers`)
	sound, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint(0), []byte{})
	f.Add(uint(8), []byte{0, 0, 0, 3})
	f.Fuzz(func(t *testing.T, at uint, damage []byte) {
		data := bytes.Clone(sound)
		rest := data[2*pageBytes:] // after the schema and the safe table
		copy(rest[at%uint(len(rest)):], damage)
		found := false
		carve.Open(bytes.NewReader(data), int64(len(data))).Orphans(func(row carve.Row) {
			found = found || slices.ContainsFunc(row.Values, func(value any) bool { text, _ := value.(string); return text == "kept" })
		})
		if !found {
			t.Error("the sound row is lost")
		}
	})
}
