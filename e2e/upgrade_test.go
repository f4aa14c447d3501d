//go:build unix

package e2e_test

import "testing"

// upgraded returns a world whose store was written by the baton of store format 1. It has two
// sessions, whose transcripts are gone. Never make the file anew.
func upgraded(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.git("remote", "add", "origin", "https://example.com/acme/shop.git")
	w.write(w.home.Database(), string(w.unpack("testdata/store-1.db.gz")))
	return w
}

func TestAStoreOfTheFirstFormatOpensWhole(t *testing.T) {
	w := upgraded(t)
	w.baton("log").has(retryTask, "Lilliput")
	w.baton("search", "exponential").has("first-session")
	w.baton("show", "first-session").has(retryDecision)
	w.baton("close", "first-session").has(retryDecision)
	w.baton("notes", "--now", "--session", "second-session").has("Lilliput")
	w.baton("remember", "--yes", "Deploys go through staging first")
	w.baton("forget", "--yes", "second-session")
	w.hasErased("Lilliput")
	w.start().told.has(retryTask, "staging first")
	w.isSound()
}

func TestTheFirstStartAfterAnUpgradeRaisesNoAlarm(t *testing.T) {
	w := upgraded(t)
	w.start().notice.lacks("not working")
	w.start().told.has("Lilliput").lacks("This copy")
}

func TestDoctorFindsNothingWrongWithAnOlderStore(t *testing.T) {
	upgraded(t).baton("doctor").lacks("older baton")
}
