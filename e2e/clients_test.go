//go:build unix

package e2e_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/e2e/rig"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/worker"
)

// connected returns a world in which baton init has been run, and no hook trusted yet.
func connected(t *testing.T) *rig.World {
	t.Parallel()
	w := rig.New(t)
	home := config.Home(filepath.Join(w.Home, "baton's home"))
	w.Setenv("BATON_HOME", string(home))
	w.Link(batonPath())
	w.Run("baton", "init", "--yes")
	t.Cleanup(func() {
		// The last hook's worker must be done before its folder is removed.
		env := config.Env{Home: home, Getenv: func(string) string { return "" }}
		ctx := context.Background()
		if err := worker.CatchUp(ctx, env, patience); err != nil {
			t.Error(err)
		}
		if err := worker.Locked(ctx, home, func() error { return nil }); err != nil {
			t.Error(err)
		}
	})
	return w
}

func bothWays(t *testing.T, test func(t *testing.T, w *rig.World, first, second rig.Client)) {
	t.Parallel()
	for i, name := range []string{"claude first", "codex first"} {
		t.Run(name, func(t *testing.T) {
			w := connected(t)
			w.Codex().TrustHooks()
			clients := w.Clients()
			test(t, w, clients[i], clients[1-i])
		})
	}
}

// injected returns the blocks of baton's that the model had before it took a step.
func injected(t *testing.T, turn rig.Turn) []text { return blocksIn(t, turn.FirstRequest()) }

func blocksIn(t *testing.T, request rig.Request) (blocks []text) {
	for _, rest := range strings.Split(request.Text, "<baton>")[1:] {
		block, _, _ := strings.Cut(rest, "</baton>")
		blocks = append(blocks, text{t, block})
	}
	return blocks
}

// onlyBlock returns the one block that the session has been given up to this turn.
func onlyBlock(t *testing.T, turn rig.Turn) text {
	t.Helper()
	blocks := injected(t, turn)
	if len(blocks) != 1 {
		t.Fatalf("the model was given %d blocks, want 1: %v", len(blocks), blocks)
	}
	t.Log(blocks[0].s)
	return blocks[0]
}

func TestWorkInOneClientReachesTheOthersFirstRequest(t *testing.T) {
	bothWays(t, func(t *testing.T, w *rig.World, first, second rig.Client) {
		began := first.Run(retryTask, rig.Write("send.go", "package shop\n"),
			rig.Shell("git add -A && git commit -m '"+retryCommit+"'"), rig.Say("Deliveries now retry.\n\n"+retryDecision))
		if blocks := injected(t, began); len(blocks) > 0 {
			t.Errorf("with no history, the model was told %v", blocks)
		}
		next := second.Run(parkTask, rig.Shell("baton handoff"), rig.Write("dead.go", "package shop\n"), rig.Say("Failed deliveries are now parked."))
		onlyBlock(t, next).has("from "+first.Name(), retryTask, retryCommit, "backoff", "send.go")

		resumed := first.Resume(began.SessionID, "What is new?", rig.Say("The parking."))
		onlyBlock(t, resumed).has("Meanwhile", parkTask, "dead.go").lacks(retryTask)

		// Neither what was injected nor what the agent had baton print is captured again.
		w.Run("baton", "import")
		text{t, w.Run("baton", "show", next.SessionID+":1-")}.has(parkTask, "baton handoff").lacks(retryTask, "backoff")
		captured(t, w.Run("baton", "export")).has(retryTask).lacks("record of earlier sessions", "Meanwhile", "handed over")
	})
}

func TestAKilledClientsUnfinishedCommandIsNamed(t *testing.T) {
	bothWays(t, func(t *testing.T, _ *rig.World, first, second rig.Client) {
		first.Open().KillDuringSlowJob(parkTask, rig.Write("dead.go", "package shop\n"), rig.Shell(rig.SlowJob+" --migrate"))
		onlyBlock(t, second.Run("continue")).under("In Progress").has(parkTask, "dead.go", rig.SlowJob+" --migrate")
	})
}

func TestAtAUsageLimitTheOtherClientTakesOverAndTheFirstHearsOfItOnce(t *testing.T) {
	bothWays(t, func(t *testing.T, w *rig.World, first, second rig.Client) {
		open := first.Open()
		open.Prompt(parkTask, rig.Write("dead.go", "package shop\n"), rig.UsageLimit())
		w.Await("the client to record the limit", func() bool { return strings.Contains(w.Run("baton", "handoff"), "usage limit") })

		taken := second.Run("continue", rig.Write("replay.go", "package shop\n"),
			rig.Shell("git add -A && git commit -m 'Park failed deliveries'"), rig.Say("Failed deliveries are now parked."))
		told := onlyBlock(t, taken).lacks("429", "API Error", "Upgrade")
		told.under("In Progress").has("> "+parkTask, "dead.go")
		told.under("What Just Happened").lacks("limit")
		text{t, w.Run("baton", "log")}.hasTimes(2, parkTask).lacks("limit", "Stopped before")

		onlyBlock(t, open.Prompt("Is it done?", rig.Say("Yes."))).has("Meanwhile", second.Name(), parkTask, "Park failed deliveries")
		onlyBlock(t, open.Prompt("Thanks.", rig.Say("You are welcome.")))
		open.Close()
	})
}

func TestAfterACompactionTheClientGetsItsOwnStateBack(t *testing.T) {
	bothWays(t, func(t *testing.T, _ *rig.World, client, _ rig.Client) {
		open := client.Open()
		open.Prompt(retryTask+" Never add a new dependency.", rig.Write("send.go", "package shop\n"), rig.Say("Deliveries now retry."))
		open.Compact("We worked on something.")
		told := onlyBlock(t, open.Prompt("Go on.")).has("own state", "send.go")
		told.under("Standing Constraints").has(retryTask, "Never add a new dependency.")
		open.Close()
	})
}

func TestDoctorReportsCodexsHooksUntilTheyAreTrusted(t *testing.T) {
	w := connected(t)
	before := w.Try("baton", "doctor")
	if (text{t, before.Stdout}).has("codex: capture is not working", "trust"); before.ExitCode != 1 {
		t.Errorf("doctor exited with %d", before.ExitCode)
	}
	w.Codex().TrustHooks()
	w.Run("baton", "doctor")
	w.Codex().Run(retryTask)
	codex := gjson.Get(w.Run("baton", "doctor", "--json"), `agents.#(agent=="codex")`)
	if !codex.Get("works").Bool() || !codex.Get("last_hook").Exists() {
		t.Errorf("after a session, doctor says %s", codex.Raw)
	}
}
