package jsonl_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
)

// names reads the member n of each record.
type names struct{ read []string }

func (n *names) Record(record gjson.Result, _ *agent.Batch) bool {
	n.read = append(n.read, record.Get("n").Str)
	return true
}

func readAll(t *testing.T, path string, cursor []byte) (read []string, all agent.Batch, err error) {
	var n names
	err = jsonl.Read(t.Context(), path, cursor, &n, func(b agent.Batch) error {
		all.Cursor, all.Skipped, all.Warning = b.Cursor, all.Skipped+b.Skipped, all.Warning+b.Warning
		return nil
	})
	return n.read, all, err
}

// withHole writes a file with so many NULs between two texts.
func withHole(t *testing.T, before string, hole int64, after string) string {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	file, err := os.Create(path)
	if err == nil {
		_, first := file.WriteString(before)
		_, second := file.WriteAt([]byte(after), int64(len(before))+hole)
		err = errors.Join(first, second, file.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestALineThatIsTooLongOrDeepCostsOnlyItself(t *testing.T) {
	deep := `{"n":` + strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001) + "}\n"
	path := withHole(t, `{"n":"a"}`+"\n"+deep+`{"n":"`, 64<<20, `"}`+"\n"+`{"n":"b"}`+"\n")
	read, batch, err := readAll(t, path, nil)
	if err != nil || !slices.Equal(read, []string{"a", "b"}) || batch.Skipped != 2 || !strings.Contains(batch.Warning, "longer than 64 MB") {
		t.Errorf("got %q, %d skipped, %q and %v", read, batch.Skipped, batch.Warning, err)
	}
	if read, batch, err = readAll(t, path, batch.Cursor); err != nil || len(read)+batch.Skipped > 0 {
		t.Errorf("read again: %q, %d skipped and %v", read, batch.Skipped, err)
	}
}

func TestAFileThatIsOnlyTooLargeSaysSo(t *testing.T) {
	path := withHole(t, "{", 128<<20, "}")
	if _, err := jsonl.Probe(path, gjson.Result.IsObject); err == nil || !strings.Contains(err.Error(), "longer than 64 MB") {
		t.Errorf("as lines: %v", err)
	}
	if _, err := jsonl.Whole(path); err == nil || !strings.Contains(err.Error(), "larger than 128 MB") {
		t.Errorf("as a document: %v", err)
	}
}

func TestAFileThatUnpacksWithoutEndIsGivenUpAndItsStartKept(t *testing.T) {
	encoder, err := zstd.NewWriter(io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	// Frames may follow one another, and this one is a few hundred bytes.
	frame := string(encoder.EncodeAll(make([]byte, 8<<20), nil))
	path := withHole(t, string(encoder.EncodeAll([]byte(`{"n":"a"}`+"\n"), nil)), 0, strings.Repeat(frame, 40))
	if read, _, err := readAll(t, path, nil); !slices.Equal(read, []string{"a"}) || err == nil || !strings.Contains(err.Error(), "more than 1000 times") {
		t.Errorf("got %q and %v", read, err)
	}
}
