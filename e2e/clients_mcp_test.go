//go:build unix

package e2e_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/e2e/rig"
)

func TestEachClientFindsAFactFromTheOthersSessionOverMCP(t *testing.T) {
	bothWays(t, func(t *testing.T, w *rig.World, first, second rig.Client) {
		// Output is never part of a handoff, so only a search can bring it back.
		const fact = "quillfeather-7"
		w.WriteFile("hosts.txt", "The staging ledger runs on "+fact+".\n")
		first.Run("Check our hosts.", rig.Shell("sort hosts.txt"), rig.Say("All is well."))

		second.AllowServer("baton")
		turn := second.Run("Where is the ledger?", rig.MCP("baton", "search", `{"query":"staging ledger"}`), rig.Say("Found it."))
		text{t, turn.FirstRequest().Text}.lacks(fact)
		text{t, turn.LastRequest().Text}.has(fact)
	})
}

func TestAnErrorThatWasFixedBeforeIsRecalledOnce(t *testing.T) {
	const script = `test -f ledger.conf || { echo "error: cannot open the ledger: no currency is configured" >&2; exit 1; }` + "\n"
	for name, command := range map[string]string{"alone": "sh check.sh", "in a pipe": "sh check.sh 2>&1 | tail -5"} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, w *rig.World, first, second rig.Client) {
				w.WriteFile("check.sh", script)
				first.Run("Make the check pass.", rig.Shell("sh check.sh"), rig.Write("ledger.conf", "currency = EUR\n"), rig.Shell("sh check.sh"), rig.Say("It passes."))
				w.Run("rm", "ledger.conf")

				turn := second.Run("Run the check.", rig.Shell(command), rig.Shell(command), rig.Say("It fails."))
				before, failed, failedAgain := blocksIn(t, turn.Requests[0]), blocksIn(t, turn.Requests[1]), blocksIn(t, turn.Requests[2])
				if len(failed) != len(before)+1 || len(failedAgain) != len(failed) {
					t.Fatalf("the model had %d blocks, then %d, then %d: %v", len(before), len(failed), len(failedAgain), failedAgain)
				}
				t.Log(strings.TrimSpace(failed[len(before)].has("ledger.conf").s))
			})
		})
	}
}
