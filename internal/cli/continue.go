package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

// launch is the JSON of continue.
type launch struct {
	Agent string `json:"agent"`
	handoff.Briefing
	Command []string `json:"command"`
	Started bool     `json:"started"`
}

func (a *app) continueCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "continue AGENT [REF] [-- FLAG...]",
		Short: "Start an agent on a piece of work",
		Long: "Start an agent on a piece of work, in the folder where that is. REF is a session or a branch;\n" +
			"without it, the work is this branch's. Flags after -- go to the agent.",
		Example: "  baton continue codex\n  baton continue gemini 3f2a91c0\n  baton continue claude fix-login -- --model opus",
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		var theirs []string
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, theirs = args[:dash], args[dash:]
		}
		if len(args) < 1 || len(args) > 2 {
			return wrongCall("continue takes an agent and at most one REF, and got %d arguments", len(args))
		}
		host, known := all.Called(args[0])
		if !known {
			return wrongCall("there is no agent called %q; baton knows: %s", args[0], strings.Join(all.Names(), ", "))
		}
		briefing, err := a.briefing(ctx, strings.Join(args[1:], ""))
		if err != nil {
			return err
		}
		return a.launch(ctx, host, briefing, theirs, dryRun)
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the folder, the command and the prompt, and start nothing")
	return cmd
}

func (a *app) briefing(ctx context.Context, ref string) (b handoff.Briefing, err error) {
	var era store.Era
	err = a.atDesk(ctx, func(desk *handoff.Desk) error {
		if era, err = desk.View.Era(ctx); err != nil {
			return err
		}
		reach := desk.View.Scope
		if a.reachesAll() {
			reach = store.Everywhere()
		}
		b, err = worker.Brief(ctx, desk, reach, ref)
		return err
	})
	b.Era = era
	return b, err
}

func (a *app) launch(ctx context.Context, host agent.Host, b handoff.Briefing, theirs []string, dryRun bool) error {
	words := host.Launch(b.Prompt)
	if words == nil {
		return fmt.Errorf("%s cannot be started with a prompt; give it the output of: baton handoff", host.Name())
	}
	if b.Warning != "" {
		a.warnf("%s", b.Warning)
	}
	result := launch{Agent: host.Name(), Briefing: b, Command: slices.Concat(words, theirs)}
	if dryRun {
		shown := strings.Join(slices.Concat(host.Launch("PROMPT"), theirs), " ")
		return a.print(result, fmt.Sprintf("In %s, this would run: %s\nPROMPT is:\n\n%s\n", b.Dir, shown, b.Prompt))
	}
	// Ctrl-C is the agent's from here on.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	process, err := all.Command(context.WithoutCancel(ctx), result.Command)
	if err != nil {
		return fmt.Errorf("%s cannot be started: %w", host.Name(), err)
	}
	if process.Dir, process.Stdin, process.Stdout, process.Stderr = b.Dir, a.stdin, a.stdout, a.stderr; a.json {
		process.Stdout = a.stderr
	}
	mark := handoff.BriefedAt(a.env.Home, host.Name(), project.Locate(b.Dir))
	if err := mark.Leave(b); err != nil {
		return err
	}
	defer mark.Take()
	a.warnf("starting %s in %s, on the work of %s session %s", host.Name(), b.Dir, b.From.Agent, b.From.Ref())
	if err := process.Run(); err != nil {
		return fmt.Errorf("%s: %w", words[0], err)
	}
	result.Started = true
	return a.print(result, "")
}
