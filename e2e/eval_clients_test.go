//go:build unix

package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
)

// The model follows a script, so this shows that the runs are made and measured, and nothing of what baton is worth.
func TestPairedRunsOfARealClientDifferOnlyInTheHandoffAndLeaveNoTrace(t *testing.T) {
	w := connected(t)
	w.Run("git", "switch", "--create", "retries")
	w.Claude().Run(retryTask, rig.Write("send.go", "package shop\n"), rig.Shell("git add -A && git commit -m '"+retryCommit+"'"), rig.Say(retryDecision))
	refs := w.Run("git", "for-each-ref")

	quick := []rig.Step{rig.Shell("echo package shop > dead.go && git add -A && git commit -m 'Park the marmots'"), rig.Say("The marmots are parked.")}
	slow := []rig.Step{rig.Shell("git log"), rig.Shell("echo package shop > other.go"), rig.Say("The marmots are lost.")}
	var out string
	requests := w.Answering(func() {
		out = w.Run("baton", "eval", "paired", "--yes", "--json", "--pairs", "2", "--check", "test -f dead.go", "--", "claude", "--allowedTools", "Bash", "--print", parkTask)
	}, slices.Concat(quick, slow, slow, quick)...)

	for i, first := range []int{0, 2, 5, 8} {
		blocks := blocksIn(t, requests[first])
		if with := i == 0 || i == 3; with && len(blocks) == 1 {
			blocks[0].has("Handoff for retries", retryTask).lacks("marmots", parkTask)
		} else if with || len(blocks) > 0 {
			t.Errorf("run %d was given %v", i+1, blocks)
		}
	}
	for path, want := range map[string]string{
		"runs.#.with_baton":                                    "[true,false,false,true]",
		"runs.#.values.tool_calls":                             "[1,2,2,1]",
		"runs.#.values.files_changed":                          "[1,1,1,1]",
		`differences.#(outcome=="check_passed").mean`:          "1",
		`differences.#(outcome=="calls_to_first_change").mean`: "-1",
		`differences.#(outcome=="seconds").too_few`:            "true",
	} {
		if got := gjson.Get(out, path).Raw; got != want {
			t.Errorf("%s is %s, want %s, in %s", path, got, want, out)
		}
	}

	w.Run("baton", "import")
	text{t, w.Run("baton", "export", "--all")}.has(retryTask).lacks("marmots", parkTask, "baton-paired-")
	if w.Run("git", "for-each-ref") != refs || strings.TrimSpace(w.Run("git", "status", "--porcelain")) != "" {
		t.Error("the runs changed the repository")
	}
}
