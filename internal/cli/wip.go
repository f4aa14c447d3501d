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
		Args:    takes(0, 0),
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
				if wip.Text == "" && all {
					a.sayNone("no work is unfinished", "baton log --all lists the sessions")
				} else if wip.Text == "" {
					a.sayNone("no work is unfinished in this project", "--all covers every one")
				}
				return a.printHistory(wip, wip.Text)
			})
		}),
	}
	allFlag(cmd, &all)
	return cmd
}
