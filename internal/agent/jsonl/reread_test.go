package jsonl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestALineTooLongToHoldIsReadWholeInItsPlace(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("0123456789", mostHeld/9)
	want := []string{"first", "<" + long + ">", "between", "[" + long + "]"}
	path := filepath.Join(t.TempDir(), "long.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(want, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	var got []string
	err := EachLine(path, func(_ int, line string) error {
		got = append(got, line)
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.20q, %v; want %.20q", got, err, want)
	}
}
