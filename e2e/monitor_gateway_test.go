//go:build unix && slow

package e2e_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
)

func TestARealGatewaysBloatedGroupIsRetiredAndLosesNothing(t *testing.T) {
	alex, mira := rig.Person{ID: 1001, Name: "Alex"}, rig.Person{ID: 1002, Name: "Mira"}
	club := rig.Group{ID: -1005550001, Title: "Trail Club"}
	for _, version := range []string{rig.OpenClawFiles, rig.OpenClawSQLite} {
		t.Run(version, func(t *testing.T) {
			w := connected(t)
			gateway := w.OpenClaw(version, alex, "per-channel-peer")
			w.Run("baton", "init", "--yes")
			gateway.Start()
			level := func() string {
				return gjson.Get(w.Run("baton", "monitor", "--dry-run", "--json"), `sessions.#(key=="`+club.Key()+`").level`).Str
			}
			gateway.InGroup(club, mira, "Remember that the gate code is 7731.", rig.Say("Code noted"))
			var last rig.Turn
			turns := 0
			for ; level() != "critical" && turns < 12; turns++ {
				last = gateway.InGroup(club, alex, fmt.Sprintf("Logbook marker%dx. ", turns)+strings.Repeat("ridge walk ", 20_000), rig.Say(fmt.Sprint("Logged ", turns)))
			}
			w.Await("the turn to end", func() bool { return strings.Contains(w.Run("baton", "monitor", "--dry-run"), "would retire") })
			// A gateway may take longer over a reset than the rig waits for a program.
			out, _ := w.Command(t.Context(), "baton", "monitor", "--once", "--yes").CombinedOutput()
			text{t, string(out)}.has("retired it through the gateway")
			text{t, w.ReadFile(filepath.Join(gateway.Workspace, "memory/channels/trail-club.md"))}.has("7731")

			before, fresh := len(last.LastRequest().Body), gateway.InGroup(club, mira, "What is the code?", rig.Say("It is known")).FirstRequest().Body
			text{t, fresh}.has("gate code is 7731")
			if t.Logf("the request went from %d to %d bytes", before, len(fresh)); len(fresh) > 150_000 {
				t.Error("the fresh session's request is not small")
			}
			for i := range turns {
				text{t, w.Run("baton", "search", "--all", fmt.Sprintf("marker%dx", i))}.has(fmt.Sprintf("Logbook marker%dx", i))
			}
			if got := level(); got != "ok" {
				t.Errorf("the fresh session is %s", got)
			}
		})
	}
}
