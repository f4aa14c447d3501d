//go:build unix && slow

package e2e_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

func TestHermesTakesOverAndHandsOn(t *testing.T) {
	w := connected(t)
	hermes := w.Hermes()
	settings := w.ReadFile(hermes.SettingsFile())
	w.Try("baton", "init", "--yes")
	text{t, w.Try("baton", "doctor").Stdout}.has("until you approve them")
	w.Claude().Run(retryTask, rig.Write("send.go", "package shop\n"),
		rig.Shell("git add -A && git commit -m '"+retryCommit+"'"), rig.Say("Deliveries now retry.\n\n"+retryDecision))

	own := hermes.Consenting().Run(parkTask,
		rig.Call("write_file", `{"path":"dead.go","content":"package shop\n"}`),
		rig.Call("terminal", `{"command":"baton log && cat missing.txt"}`),
		rig.Call("todo", `{"todos":[{"id":"1","content":"Alert on a full queue","status":"pending"}]}`),
		rig.MCP("baton", "search", `{"query":"backoff"}`),
		rig.Say("Failed deliveries are now parked."))
	text{t, own.FirstRequest().Text}.hasTimes(1, "<baton>").has("from claude", retryTask, retryCommit, "backoff", "send.go")
	// Its shell is the owner's, and its MCP server cannot tell whose it is.
	text{t, strings.TrimPrefix(own.Requests[2].Text, own.Requests[1].Text)}.has("claude-code")
	text{t, strings.TrimPrefix(own.LastRequest().Text, own.Requests[3].Text)}.has("who is asking").lacks("backoff")
	// It is the hook that reports the turn: nothing has been imported or started since.
	w.Await("the turn to be stored", func() bool { return strings.Contains(w.Run("baton", "export"), "now parked") })
	text{t, w.Try("baton", "doctor").Stdout}.lacks("approve")

	const nextTask = "Replay the parked deliveries each night."
	next := w.Claude().Run(nextTask, rig.Write("replay.go", "package shop\n"), rig.Say("They are replayed at two."))
	onlyBlock(t, next).has("from hermes", parkTask, "dead.go", "now parked", "Alert on a full queue")
	text{t, hermes.Resume(own.SessionID, "What is new?", rig.Say("The replay.")).FirstRequest().Text}.has("Meanwhile", nextTask)

	w.Run("baton", "import")
	text{t, w.Run("baton", "show", own.SessionID+":1-")}.hasTimes(1, "\n  "+parkTask).has("terminal failed", "What is new?").lacks(nextTask, retryCommit+"”")
	w.Run("baton", "uninstall", "--yes")
	if got := w.ReadFile(hermes.SettingsFile()); got != settings {
		t.Errorf("after uninstall:\n%s", got)
	}
}
