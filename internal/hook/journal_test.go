package hook

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/baton/baton/session"
)

func TestAPromptAsksTheStoreOnlyWhenAnotherSessionHasBeenActive(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mine, other := journal{path: filepath.Join(dir, "journal"), self: "mine"}, journal{path: filepath.Join(dir, "journal"), self: "other"}
	expect := func(when string, asks bool) {
		t.Helper()
		if h := mine.read(); (!h.known || h.othersActive) != asks {
			t.Errorf("%s: %+v", when, h)
		}
	}
	soon := time.Now().Add(time.Hour)
	expect("with no journal", true)
	mine.told(time.Time{}, soon)
	mine.active(session.TurnEnded, "")
	other.told(time.Time{}, soon)
	expect("after its own turn, and another's start", false)
	other.active(session.TurnEnded, "")
	expect("after another's turn", true)
	mine.told(time.Time{}, soon)
	expect("once told", false)
	mine.told(time.Time{}, time.Now().Add(-time.Hour))
	expect("after a turn that ended while it was being told", true)

	transcript := filepath.Join(dir, "a transcript")
	if err := os.WriteFile(transcript, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	other.active(session.Prompted, transcript)
	mine.told(time.Time{}, soon)
	expect("while another's turn stands still", false)
	if err := os.Chtimes(transcript, time.Time{}, soon.Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	expect("when that turn has moved on, with no hook", true)
}
