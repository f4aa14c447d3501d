//go:build unix && slow

package e2e_test

import (
	"slices"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

func TestOpencodeTakesOverAndHandsOn(t *testing.T) {
	for _, version := range []struct {
		name   string
		number int
		search rig.Step
		// summary is the step of a compaction, where the model is offered tools for it.
		summary []rig.Step
	}{
		{"1", 1, rig.Call("baton_search", `{"query":"staging ledger"}`), nil},
		{"2", 2, rig.Call("execute", `{"code":"return await tools.baton.search({query: 'staging ledger'})"}`), []rig.Step{rig.Say("## Objective\n- Log.\n\n## Next Move\n1. Go on.")}},
	} {
		t.Run(version.name, func(t *testing.T) {
			w := connected(t)
			opencode := w.Opencode(version.number)
			id := relayThrough(t, w, "opencode", opencode, version.search)

			text{t, w.Errands()}.has(parkTask).lacks("<baton>") // a title is made from the prompt alone

			const look = "env; baton import; baton export >seen.txt"
			steps := slices.Concat([]rig.Step{rig.Write("log.go", "package shop\n").FillingTheContext()}, version.summary, []rig.Step{rig.Shell(look), rig.Say("Replays are logged.")})
			fork := opencode.With("--fork").Resume(id, "Log each replay. Never add a new dependency.", steps...)
			if len(fork.Requests) != len(steps) {
				t.Errorf("%d steps took %d requests", len(steps), len(fork.Requests))
			}
			afterCompaction := fork.Requests[len(steps)-2]
			text{t, afterCompaction.Body}.hasTimes(1, "own state").has("Edited, not committed", "log.go")
			// A command is read while it runs, so a crash would not hide it.
			text{t, w.ReadFile("seen.txt")}.has("seen.txt")

			w.Run("baton", "import")
			text{t, w.Run("baton", "show", fork.SessionID+":1-")}.has("Log each replay.", "OPENCODE_SESSION_ID="+fork.SessionID).lacks(parkTask)
		})
	}
}

func TestASessionThatMovesFromOpencode1To2IsStoredOnce(t *testing.T) {
	w := connected(t)
	older, newer := w.Opencode(1), w.Opencode(2)
	w.Run("baton", "init", "--yes")
	began := older.Run(retryTask, rig.Write("send.go", "package shop\n"), rig.Say("Deliveries now retry."))
	newer.Run("Hello.") // it takes the older sessions over as it starts
	newer.Resume(began.SessionID, parkTask, rig.Say("They are parked."))
	fork := newer.With("--fork").Resume(began.SessionID, "Log each replay.", rig.Say("Replays are logged."))

	w.Run("baton", "import")
	text{t, w.Run("baton", "show", began.SessionID+":1-")}.hasTimes(1, retryTask).hasTimes(1, "Deliveries now retry.").hasTimes(1, parkTask)
	text{t, w.Run("baton", "show", fork.SessionID+":1-")}.has("Log each replay.").lacks(retryTask, parkTask, "send.go")
}
