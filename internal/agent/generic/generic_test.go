package generic_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/agent/agenttest"
	"github.com/baton/baton/internal/agent/generic"
)

func TestReader(t *testing.T) { agenttest.Run(t, generic.Reader{}) }

func FuzzReader(f *testing.F) { agenttest.Fuzz(f, generic.Reader{}) }

// readLine reads a message with the given members in a file in dir.
func readLine(t *testing.T, dir, members string) *agenttest.Reading {
	t.Helper()
	path := filepath.Join(dir, "chat.jsonl")
	if err := os.WriteFile(path, []byte(`{"session":"a","role":"user",`+members+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return agenttest.Read(t, generic.Reader{}, path)
}

func TestUsualSpellingsOfATimeMeanTheSame(t *testing.T) {
	want := time.Date(2026, 1, 31, 14, 30, 0, 0, time.UTC)
	for _, spelling := range []string{
		`"2026-01-31T14:30:00Z"`, `"2026-01-31T15:30:00.000+01:00"`, `"2026-01-31T15:30:00+0100"`, `"2026-01-31t14:30:00z"`,
		`"2026-01-31 14:30"`, `"2026-01-31 15:30:00+01"`, `"2026-01-31 14:30:00,000"`, `"2026-01-31 14:30:00 UTC"`,
		`"2026-01-31 15:30:00 +0100 CET"`, `"2026-01-31 06:30:00 PST"`, `"2026-01-31 15:30 UTC+01:00"`,
		`"2026/1/31 14:30"`, `"31.01.2026 14:30"`, `"31/01/2026 14:30"`, `"1/31/2026, 2:30:00 PM"`,
		`"20260131T143000Z"`, `"20260131143000"`, `"January 31, 2026 at 2:30 pm"`, `"Sat, 31 Jan 2026 14:30:00 GMT"`,
		`"Sat Jan 31 09:30:00 EST 2026"`, `"Sat Jan 31 2026 15:30:00 GMT+0100 (Central European Standard Time)"`,
		`1769869800`, `1769869800.0`, `"1769869800000"`, `1769869800000000000`,
	} {
		r := readLine(t, t.TempDir(), `"text":"hi","time":`+spelling)
		if got := r.Events()[0].Time; !got.Equal(want) || r.Warning != "" {
			t.Errorf("%s: got %v %s", spelling, got, r.Warning)
		}
	}
}

func TestADoubtfulTimeIsNamedAndNotGuessed(t *testing.T) {
	for _, spelling := range []string{"01/02/2026", "2026-01-31 14:30 IST", "yesterday", "2026-02-30", "0000-01-01T00:00:00+01:00"} {
		r := readLine(t, t.TempDir(), `"text":"hi","time":"`+spelling+`"`)
		if got := r.Events()[0].Time; !got.IsZero() || !strings.Contains(r.Warning, spelling) {
			t.Errorf("%s: got %v and the warning %q", spelling, got, r.Warning)
		}
	}
}

func TestARelativeFolderIsRelativeToTheFile(t *testing.T) {
	dir := t.TempDir()
	for cwd, want := range map[string]string{".": dir, "src": filepath.Join(dir, "src"), "/w": "/w", "C:/w": "C:/w", "~/w": "~/w"} {
		if got := readLine(t, dir, `"text":"hi","cwd":"`+cwd+`"`).Events()[0].Dir; got != want {
			t.Errorf("%s: got %s, want %s", cwd, got, want)
		}
	}
}

func TestWhatCannotBeReadAsMeantIsReported(t *testing.T) {
	if r := readLine(t, t.TempDir(), "\"text\":\"caf\xe9\""); !strings.Contains(r.Warning, "not UTF-8") {
		t.Errorf("Latin-1 gave the warning %q", r.Warning)
	}
	if r := readLine(t, t.TempDir(), `"tool":{"command":"ls"}`); r.Skipped != 1 || !strings.Contains(r.Warning, `"text"`) {
		t.Errorf("a user's line with no text gave %d skipped and the warning %q", r.Skipped, r.Warning)
	}
	if r := readLine(t, t.TempDir(), `"text":"hi","role":"customer"`); r.Skipped != 1 || !strings.Contains(r.Warning, `"customer"`) {
		t.Errorf("an unknown role gave %d skipped and the warning %q", r.Skipped, r.Warning)
	}
}
