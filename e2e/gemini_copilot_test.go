//go:build unix

package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

func searchForLedger() rig.Step { return rig.MCP("baton", "search", `{"query":"staging ledger"}`) }

// rememberInShell is only a proposal if baton knows the client's shell.
func rememberInShell() rig.Step { return rig.Shell("baton remember --yes --json 'Deploy on Fridays.'") }

func TestCopilotTakesOverAndHandsOn(t *testing.T) {
	w := connected(t)
	copilot := w.Copilot()
	relayThrough(t, w, "copilot-cli", copilot, searchForLedger())

	const todos = `{"description":"Plan","query":"INSERT INTO todos (id, title) VALUES ('log', 'Log each replay')"}`
	turn := copilot.Run("Make the replays visible.", rememberInShell(), rig.Call("sql", todos), rig.Write("view.go", "package shop\n"), rig.Say("There is a view."))
	text{t, turn.Requests[1].Text}.has(`"proposed"`)
	text{t, w.Run("baton", "handoff")}.has("Log each replay")

	w.Run("baton", "uninstall", "--yes")
	if turn := copilot.Run("Hello."); strings.Contains(turn.FirstRequest().Body, "baton") {
		t.Error("after uninstall, Copilot CLI still tells the model of baton")
	}
}

func TestGeminiTakesOverAndHandsOn(t *testing.T) {
	w := connected(t)
	gemini, settings := w.Gemini(), filepath.Join(w.Home, ".gemini", "settings.json")
	before := w.ReadFile(settings)
	id := relayThrough(t, w, "gemini-cli", gemini, searchForLedger())

	const task = "Make the replays visible."
	turn := gemini.Resume(id, task, rememberInShell(), rig.Shell("cat check.sh").FillingTheContext(), rig.Write("view.go", "package shop\n"), rig.Say("There is a view."))
	text{t, turn.FirstRequest().Text}.has(parkTask) // the resume has kept the prompt that the handoff came with
	text{t, turn.Requests[1].Text}.has(`"proposed"`)
	text{t, turn.LastRequest().Text}.lacks(parkTask) // and the compaction has now removed it
	w.Run("baton", "import")
	_, events, _ := strings.Cut(w.Run("baton", "show", id+":1-"), "] user")
	text{t, events}.hasTimes(1, parkTask).hasTimes(1, task).hasTimes(1, "] summary").hasTimes(3, "] assistant")

	w.Run("baton", "uninstall", "--yes")
	if after := w.ReadFile(settings); after != before {
		t.Errorf("after uninstall the settings are:\n%s", after)
	}
}
