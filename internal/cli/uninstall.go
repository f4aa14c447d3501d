package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/retro"
	"github.com/baton/baton/internal/schedule"
	"github.com/baton/baton/internal/setup"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

func (a *app) uninstallCommand() *cobra.Command {
	var f editFlags
	var purge bool
	cmd := &cobra.Command{
		Use:     "uninstall",
		Short:   "Take baton's hooks and MCP server out of your agents",
		Long:    "Take baton's hooks, MCP server and schedules out of your agents and your system.\nThe history stays, unless --purge is given.",
		Example: "  baton uninstall\n  baton uninstall --purge",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if purge && !f.dryRun && a.inAgent() {
				return onlyAPerson("delete the history")
			}
			plan := setup.Disconnect(a.env)
			if len(plan.Edits) == 0 {
				a.sayf("No hook or MCP server of baton's was found.\n")
			}
			result := a.showPlan(plan)
			for _, entry := range schedule.List(a.env.Home) {
				a.sayf("The schedule of baton %s goes too (%s).\n", entry.Name, entry.Scheduler)
			}
			if f.dryRun {
				return errors.Join(append(plan.Failures, a.print(result, "\nThis was a dry run: nothing was changed.\n"))...)
			}
			// Taking them out loses nothing, so only a purge is asked about.
			if err := a.confirm(fmt.Sprintf("Delete the history in %s for good?", a.env.Home), f.yes || !purge); err != nil {
				return err
			}
			if err := errors.Join(a.unscheduleAll(ctx), retro.Adviser{Env: a.env}.RemoveSkill(), plan.Apply(time.Now())); err != nil {
				return err
			}
			text := fmt.Sprintf("\nThe history is kept in %s. To delete it: baton uninstall --purge\n", a.env.Home)
			if purge {
				// Waiting for the lock lets a running worker finish, which would otherwise write again.
				if err := errors.Join(worker.Locked(ctx, a.env.Home, func() error { return nil }), setup.Purge(a.env)); err != nil {
					return err
				}
				text = "\nThe history is deleted. The agents' own transcripts are untouched.\n"
			}
			if a.env.DatabaseURL() != "" {
				text = fmt.Sprintf("\nThe history is kept in %s, which others may share. To delete it, drop that database.\n", store.Place(a.env))
			}
			if result.Applied = true; len(plan.Edits) > 0 {
				text = "\nThose lines are taken out." + text
			}
			return errors.Join(append(plan.Failures, a.print(result, text))...)
		}),
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&purge, "purge", false, "also delete the history and baton's settings")
	return cmd
}
