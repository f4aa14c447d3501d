package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/eval"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/worker"
)

func (a *app) pairedCommand() *cobra.Command {
	var yes bool
	var check string
	var pairing eval.Pairing
	cmd := &cobra.Command{
		Use:   "paired [flags] -- COMMAND...",
		Short: "Have an agent do one task with and without baton, and compare",
		Long: "Have an agent do one task with and without baton, and compare. COMMAND runs the agent on the task, with no terminal.\n" +
			"Each run has a scratch worktree of this branch's last commit, and stays out of your history.",
		Example: `  baton eval paired --check "go test ./..." -- claude -p "Finish the retry work" --permission-mode acceptEdits`,
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) (err error) {
		switch {
		case len(args) == 0:
			return wrongCall("give the agent's command after --")
		case pairing.Pairs < 1 || pairing.Timeout <= 0:
			return wrongCall("--pairs and --timeout must be more than 0")
		}
		if pairing.Env, pairing.Command = a.env, args; check != "" {
			pairing.Check = inShell(check)
		}
		if pairing.Dir, err = os.Getwd(); err != nil {
			return err
		}
		if _, err := worker.Allowed(a.env, pairing.Dir); err != nil {
			return err
		}
		if err := errors.Join(pairing.Ready(ctx), worker.CatchUp(ctx, a.env, patience)); err != nil {
			return err
		}
		if err := a.hasSomethingToGive(ctx); err != nil {
			return err
		}
		if err := a.agreeToSpend(pairing, yes); err != nil {
			return err
		}
		// The worktrees are cleared away on these too, and on a second Ctrl-C.
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		pairing.Progress = func(t eval.Trial) { a.warnf("%s", t) }
		result, err := pairing.Run(ctx)
		if errors.Is(err, context.Canceled) {
			err = fmt.Errorf("stopped after %d of %d runs: %w", len(result.Runs), 2*pairing.Pairs, err)
		}
		return errors.Join(err, a.print(result, result.Text()))
	})
	cmd.Flags().IntVar(&pairing.Pairs, "pairs", eval.FewestPairs, "how many times to run each way")
	cmd.Flags().DurationVar(&pairing.Timeout, "timeout", 30*time.Minute, "when to stop one run")
	cmd.Flags().StringVar(&check, "check", "", "a shell command that succeeds in the worktree if the task is done")
	cmd.Flags().BoolVar(&yes, "yes", false, "spend without asking")
	return cmd
}

// hasSomethingToGive spares the run that would find out that the two sides are the same.
func (a *app) hasSomethingToGive(ctx context.Context) error {
	return a.atDesk(ctx, func(desk *handoff.Desk) error {
		told, err := desk.AtStart(ctx)
		if err == nil && told.Context == "" {
			err = errors.New("nothing was run, since baton has nothing to tell a session here yet; baton import reads the earlier ones")
		}
		return err
	})
}

// agreeToSpend takes an answer only from a terminal: a "y" down a pipe may be meant for something else.
func (a *app) agreeToSpend(p eval.Pairing, yes bool) error {
	plan := fmt.Sprintf("This runs `%s` %d times, with your rights and on your account", strings.Join(p.Command, " "), 2*p.Pairs)
	if !yes && !a.atTerminal() {
		return fmt.Errorf("nothing was run, since there is no terminal to ask at. %s; --yes agrees to that", plan)
	}
	return a.confirm(plan+".\nEach run starts from the last commit, without your uncommitted changes. Go ahead?", yes)
}

func inShell(script string) []string {
	if runtime.GOOS == "windows" {
		return []string{"cmd", "/C", script}
	}
	return []string{"sh", "-c", script}
}
