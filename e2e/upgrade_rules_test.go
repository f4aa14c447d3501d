//go:build unix

package e2e_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// The first rules made the digests of these frozen stores. Both have a struck line, a review and a session of
// another device's. In the first a model has compressed a session, and in the second that one has expired.
func underFirstRules(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for _, name := range []string{"store-8", "store-11"} {
		t.Run(name, func(t *testing.T) {
			w := thawed(t, name)
			w.baton("log") // it migrates the store
			test(t, w)
			w.isSound()
		})
	}
}

// written returns all that has been made of the sessions, as it is stored.
func (w *world) written(tables ...string) (rows [][]byte) {
	db := w.database()
	defer db.Close()
	for _, table := range tables {
		rows = append(rows, w.values(db, "SELECT * FROM "+table+" ORDER BY 1")...)
	}
	return rows
}

func (w *world) frozenSessions() (ids []string) {
	for _, id := range gjson.Get(w.baton("log", "--json").s, "sessions.#.session").Array() {
		if strings.HasPrefix(id.Str, "chat-") {
			ids = append(ids, id.Str)
		}
	}
	if len(ids) < 3 {
		w.t.Fatalf("the sessions are %q", ids)
	}
	return ids
}

func TestNewRulesRewriteNoHistoryAndAskNoModel(t *testing.T) {
	underFirstRules(t, func(t *testing.T, w *world) {
		tables := []string{"digests", "episodes", "log", "compressions"}
		before := w.written(tables...)
		modelled, server := w.withModel("ollama", "")
		modelled.baton("worker")
		modelled.baton("import")
		modelled.baton("handoff").lacks("add a replay command")
		if !slices.EqualFunc(before, w.written(tables...), bytes.Equal) || len(server.Requests()) > 0 {
			t.Errorf("the history has changed, or the model was asked %d times", len(server.Requests()))
		}
	})
}

func TestClosingAnOldSessionAgainDoublesNothing(t *testing.T) {
	underFirstRules(t, func(t *testing.T, w *world) {
		before := w.written("episodes", "log")
		for _, id := range w.frozenSessions() {
			told := w.baton("handoff", "--session", id).s
			w.baton("close", id)
			w.sameLines("the handoff of "+id, w.baton("handoff", "--session", id).s, told)
		}
		if after := w.written("episodes", "log"); !slices.EqualFunc(before, after, bytes.Equal) {
			t.Errorf("there were %d episodes and entries, and are %d", len(before), len(after))
		}
	})
}

func TestAnOldSessionIsToldWithoutReadingItsArchive(t *testing.T) {
	underFirstRules(t, func(_ *testing.T, w *world) {
		defer w.keep(string(w.home))()
		w.spoil("UPDATE blocks SET data = x'00'")
		w.baton("handoff", "--session", "chat-005").has("Failed deliveries are now parked")
	})
}

func TestAnOldSessionExpiresAsItStands(t *testing.T) {
	underFirstRules(t, func(_ *testing.T, w *world) {
		// The fixtures' sessions are too plain for the rules to differ on.
		w.spoil("UPDATE snapshots SET work = replace(work, 'are now parked', 'were parked by the first rules') WHERE session IN (SELECT session FROM digests)")
		w.spoil("UPDATE sessions SET ended = 1; DELETE FROM unsent")
		w.retain("days = 1")
		w.baton("prune")
		w.baton("search", "--layer", "artifact", "parked").lacks("chat-005")
		w.baton("handoff", "--branch", "main").has("by the first rules")
	})
}
