//go:build unix

package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

// A plugged client calls baton from a plugin, or has hooks of its own kind.
type plugged interface {
	Run(prompt string, steps ...rig.Step) rig.Turn
	Resume(sessionID, prompt string, steps ...rig.Step) rig.Turn
}

// relayThrough passes work from Claude Code to a client, back, and to the client again.
// search is the client's call of baton's MCP tool for the staging ledger.
func relayThrough(t *testing.T, w *rig.World, name string, client plugged, search rig.Step) (sessionID string) {
	const (
		fact   = "quillfeather-7"
		script = `test -f ledger.conf || { echo "error: cannot open the ledger: no currency is configured" >&2; exit 1; }` + "\n"
	)
	w.Run("baton", "init", "--yes")
	w.WriteFile("check.sh", script)
	w.WriteFile("hosts.txt", "The staging ledger runs on "+fact+".\n")
	w.Claude().Run(retryTask, rig.Shell("sort hosts.txt"), rig.Shell("sh check.sh"), rig.Write("ledger.conf", "currency = EUR\n"), rig.Shell("sh check.sh"),
		rig.Write("send.go", "package shop\n"), rig.Shell("git add -A && git commit -m '"+retryCommit+"'"), rig.Say("Deliveries now retry.\n\n"+retryDecision))
	w.Run("rm", "ledger.conf")

	own := client.Run(parkTask, rig.Shell("sh check.sh"), search, rig.Shell("baton handoff"), rig.Write("dead.go", "package shop\n"), rig.Say("Failed deliveries are now parked."))
	onlyBlock(t, own).has("from claude", retryTask, retryCommit, "backoff", "send.go").lacks(fact)
	if blocks := blocksIn(t, own.Requests[1]); len(blocks) != 2 {
		t.Errorf("after a known error the model had %d blocks, want 2: %v", len(blocks), blocks)
	} else {
		blocks[1].has("ledger.conf")
	}
	text{t, own.Requests[2].Text}.has(fact)
	// It is the plugin that reports the turn: nothing has been imported or started since.
	w.Await("the turn to be stored", func() bool { return strings.Contains(w.Run("baton", "export"), "now parked") })

	const nextTask = "Replay the parked deliveries each night."
	next := w.Claude().Run(nextTask, rig.Write("replay.go", "package shop\n"), rig.Say("They are replayed at two."))
	onlyBlock(t, next).has("from "+name, parkTask, "dead.go", "now parked")

	resumed := injected(t, client.Resume(own.SessionID, "What is new?", rig.Say("The replay.")))
	if name != "copilot-cli" { // it does not save what its start hook gave
		resumed[0].has(retryTask)
	}
	resumed[len(resumed)-1].has("Meanwhile", nextTask, "replay.go").lacks(retryTask)

	w.Run("baton", "import")
	shown := text{t, w.Run("baton", "show", own.SessionID+":1-")}
	shown.hasTimes(1, parkTask).has("baton handoff", "What is new?").lacks(retryTask, "backoff", nextTask, fact, `"`+parkTask)
	captured(t, w.Run("baton", "export")).lacks("record of earlier sessions", "Meanwhile", "handed over")
	return own.SessionID
}

func TestPiTakesOverAndHandsOn(t *testing.T) {
	w := connected(t)
	pi := w.Pi()
	id := relayThrough(t, w, "pi", pi, rig.MCP("baton", "search", `{"query":"staging ledger"}`))

	fork := pi.Open("--fork", id)
	fork.Prompt("Log each replay. Never add a new dependency.", rig.Write("log.go", "package shop\n"), rig.Shell("env"), rig.Say("Replays are logged."))
	pi.Compact(fork)
	blocks := injected(t, fork.Prompt("Go on."))
	blocks[len(blocks)-1].has("own state", "log.go", "Never add a new dependency.")
	fork.KillDuringSlowJob("Migrate the queue.", rig.Shell(rig.SlowJob+" --migrate"))
	onlyBlock(t, w.Claude().Run("continue")).under("In Progress").has("Migrate the queue.", rig.SlowJob+" --migrate")

	w.Run("baton", "import")
	text{t, w.Run("baton", "show", fork.ID()+":1-")}.has("Log each replay.", "PI_SESSION_ID="+fork.ID()).lacks(parkTask)

	w.Run("baton", "uninstall", "--yes")
	// pi tells the model where it is installed, and that folder may be named after baton.
	if body := pi.Run("Hello.").FirstRequest().Body; strings.Contains(strings.ReplaceAll(body, os.Getenv("BATON_TEST_CLIENTS"), ""), "baton") {
		t.Error("after uninstall, pi still tells the model of baton")
	}
}

func TestATurnGoesOnWhateverBecomesOfTheBinary(t *testing.T) {
	w := connected(t)
	pi := w.Pi()
	moved := filepath.Join(w.Home, `it's "a" $(baton)`)
	w.Run("cp", batonPath(), moved)
	w.Run(moved, "init", "--yes")
	w.Claude().Run(retryTask, rig.Write("send.go", "package shop\n"), rig.Say("Deliveries now retry."))
	open := pi.Open()
	onlyBlock(t, open.Prompt("Go on.")).has(retryTask)

	// Each script stands in for one call, and leaves the binary missing.
	for _, script := range []string{"echo '{\"context\": '; exit 2", "echo null", "exec sleep 600", ""} {
		w.Run("rm", "-f", moved)
		if script != "" {
			w.WriteFile(moved, "#!/bin/sh\nrm \"$0\"\n"+script+"\n")
			w.Run("chmod", "+x", moved)
		}
		if turn := open.Prompt("Once more.", rig.Shell("echo hi"), rig.Say("Still here.")); turn.Reply != "Still here." {
			t.Errorf("with %q for a binary: %+v", script, turn)
		}
	}
	open.Close()
}
