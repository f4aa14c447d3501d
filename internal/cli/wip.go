package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
)

func (a *app) wipCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "wip",
		Short:   "List unfinished work across branches, worktrees and agents",
		Example: "  baton wip\n  baton wip --all --json",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if err := a.checkReach(all); err != nil {
				return err
			}
			return a.atDesk(ctx, func(desk *handoff.Desk) error {
				find := desk.WIP
				if all {
					find = desk.WIPEverywhere
				}
				wip, err := find(ctx)
				if err != nil {
					return err
				}
				if wip.Text == "" && !a.json {
					a.warnf("no work is unfinished; baton log lists the sessions")
				}
				return a.printHistory(wip, wip.Text)
			})
		}),
	}
	allFlag(cmd, &all)
	return cmd
}
