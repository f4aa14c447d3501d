// Package agenttest holds the promises that every reader keeps. A reader's own
// test calls [Run] and [Fuzz], which work on the transcripts in its testdata
// folder. Beside each NAME.jsonl is NAME.want, the events that it must give;
// go test -update writes those anew.
package agenttest

import (
	"bytes"
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/session"
)

var update = flag.Bool("update", false, "write the .want files anew")

// injected is the word that marks, in a fixture, text that baton or the client put there.
const injected = "INJECTED"

// Run checks a reader against each of its fixtures.
func Run(t *testing.T, reader agent.Reader) {
	planted := false
	for _, path := range fixtures(t) {
		f := fixture{reader: reader, path: path, data: mustRead(t, path), scratch: filepath.Join(t.TempDir(), filepath.Base(path))}
		f.whole = Read(t, reader, f.path)
		planted = planted || bytes.Contains(f.data, []byte(injected))
		t.Run(strings.TrimSuffix(filepath.Base(path), ".jsonl"), func(t *testing.T) {
			t.Run("gives the expected events", f.givesExpectedEvents)
			t.Run("is claimed by its reader alone", f.isClaimedByItsReader)
			t.Run("reads the same in any pieces", f.readsTheSameInPieces)
			t.Run("adds nothing when read again", f.addsNothingAgain)
			t.Run("reads a half-written line once whole", f.waitsForHalfWrittenLine)
			t.Run("reads the same padded, joined or compressed", f.readsTheSameReshaped)
			t.Run("loses only what is torn", f.losesOnlyWhatIsTorn)
			t.Run("keeps injected text out", f.keepsInjectedTextOut)
			t.Run("keeps a secret in its folder's name out of the cursor", f.keepsSecretsOutOfTheCursor)
		})
	}
	if !planted {
		t.Errorf("no fixture shows how this agent saves injected text; mark such text with %s", injected)
	}
}

// Read reads a whole file.
func Read(t rapid.TB, reader agent.Reader, path string) *Reading {
	t.Helper()
	r := &Reading{}
	check(t, reader.Read(context.Background(), path, nil, r.Add))
	return r
}

type fixture struct {
	reader        agent.Reader
	path, scratch string
	data          []byte
	whole         *Reading
}

// readOn goes on with a reading once the file has come to hold data.
func (f fixture) readOn(t rapid.TB, r *Reading, data []byte) *Reading {
	t.Helper()
	check(t, os.WriteFile(f.scratch, data, 0o600))
	check(t, f.reader.Read(context.Background(), f.scratch, r.Cursor, r.Add))
	return r
}

func (f fixture) expect(t rapid.TB, r *Reading, skipped int) {
	t.Helper()
	if r.String() != f.whole.String() || r.Skipped != skipped || r.Offered != f.whole.Offered {
		t.Fatalf("got %d offered and %d skipped:\n%s\nwant %d and %d:\n%s", r.Offered, r.Skipped, r, f.whole.Offered, skipped, f.whole)
	}
}

func (f fixture) lines() [][]byte { return slices.Collect(bytes.Lines(f.data)) }

func (f fixture) givesExpectedEvents(t *testing.T) {
	path := strings.TrimSuffix(f.path, ".jsonl") + ".want"
	if *update {
		check(t, os.WriteFile(path, []byte(f.whole.String()), 0o600))
	}
	if want := string(mustRead(t, path)); f.whole.String() != want || want == "" || f.whole.Skipped != 0 {
		t.Errorf("got %d skipped, and:\n%s\nwant:\n%s", f.whole.Skipped, f.whole, want)
	}
}

func (f fixture) isClaimedByItsReader(t *testing.T) {
	var claimed []string
	for _, reader := range all.Readers() {
		probe, err := reader.Probe(f.path)
		if check(t, err); probe.Recognised {
			claimed = append(claimed, reader.Name())
		}
	}
	if !slices.Equal(claimed, []string{f.reader.Name()}) {
		t.Errorf("claimed by %q", claimed)
	}
}

func (f fixture) readsTheSameInPieces(t *testing.T) {
	byLine, size := &Reading{}, 0
	for _, line := range f.lines() {
		size += len(line)
		f.readOn(t, byLine, f.data[:size])
	}
	f.expect(t, byLine, 0)
	property.Check(t, func(t *rapid.T) {
		cuts := rapid.SliceOfN(rapid.IntRange(0, len(f.data)), 1, 4).Draw(t, "cuts")
		slices.Sort(cuts)
		r := &Reading{}
		for _, cut := range append(cuts, len(f.data)) {
			f.readOn(t, r, f.data[:cut])
		}
		f.expect(t, r, 0)
	})
}

func (f fixture) addsNothingAgain(t *testing.T) {
	r := f.readOn(t, f.readOn(t, &Reading{}, f.data), f.data)
	f.expect(t, r, 0)
	// With a cursor that no longer fits, all is offered again under the same identities.
	f.readOn(t, r, append([]byte("\n"), f.data...))
	if r.String() != f.whole.String() {
		t.Errorf("after a rewrite:\n%s\nwant:\n%s", r, f.whole)
	}
}

func (f fixture) waitsForHalfWrittenLine(t *testing.T) {
	r, size := &Reading{}, 0
	for _, line := range f.lines() {
		before := r.Offered
		if f.readOn(t, r, f.data[:size+len(line)-len("}\n")]); r.Offered != before {
			t.Fatalf("read before it was whole: %s", line)
		}
		size += len(line)
		f.readOn(t, r, f.data[:size-len("\n")])
	}
	f.expect(t, r, 0)
}

func (f fixture) readsTheSameReshaped(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	check(t, err)
	between := func(text string) []byte { return bytes.ReplaceAll(f.data, []byte("\n"), []byte(text)) }
	for name, data := range map[string][]byte{
		"NULs":        between("\n\x00\x00\x00"),
		"joined":      between(""),
		"blank lines": between("\n \n\n"),
		"Windows":     append([]byte("\ufeff"), between("\r\n")...),
		"zstd":        encoder.EncodeAll(f.data, nil),
	} {
		t.Run(name, func(t *testing.T) { f.expect(t, f.readOn(t, &Reading{}, data), 0) })
	}
}

func (f fixture) losesOnlyWhatIsTorn(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		lines := f.lines()
		i := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
		torn := string(lines[i][:len(lines[i])-rapid.IntRange(len("}\n"), len(lines[i])-1).Draw(t, "bytes lost")])
		damage := rapid.SampledFrom([]string{
			torn, torn + "\n", torn + "\x00\x00", "no JSON\n", "[1]\n", `{"type":"of a later version"}` + "\n",
		}).Draw(t, "damage")
		f.expect(t, f.readOn(t, &Reading{}, bytes.Join(slices.Insert(lines, i, []byte(damage)), nil)), 1)
	})
}

func (f fixture) keepsInjectedTextOut(t *testing.T) {
	for _, e := range f.whole.Events() {
		// What is still inside its fence is taken out on the way to the store.
		if text := session.Unfence(e.Text) + describe(e.Tool); strings.Contains(text, injected) {
			t.Errorf("%s holds %q", e.ID, text)
		}
	}
}

func (f fixture) keepsSecretsOutOfTheCursor(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	data := bytes.ReplaceAll(f.data, []byte(`"cwd":"`), []byte(`"cwd":"/`+token))
	if cursor := f.readOn(t, &Reading{}, data).Cursor; bytes.Contains(cursor, []byte(token)) {
		t.Errorf("the cursor is %s", cursor)
	}
}

func fixtures(t testing.TB) []string {
	paths := agent.FilesIn("testdata", ".jsonl")
	if len(paths) == 0 {
		t.Fatal("testdata has no .jsonl files")
	}
	return paths
}

func mustRead(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
