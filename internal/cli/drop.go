package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (a *app) dropCommand() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use:     "drop REF",
		Short:   "Take a session's work out of handoffs",
		Long:    "Take a session's work out of handoffs. It stays in the history, and search still finds it.",
		Example: "  baton drop 3f2a91c0\n  baton drop --undo 3f2a91c0",
		Args:    takes(1, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			var key session.Key
			err := a.write(ctx, func(tx *store.Tx) error {
				scope, err := a.scope(ctx, tx.Reader, a.reachesAll())
				if err != nil {
					return err
				}
				target, err := search.Resolve(ctx, tx.Reader, scope, args[0])
				if err != nil {
					return err
				}
				key = target.Session.Key
				return handoff.Drop(ctx, tx, a.env.Home, target.Session, !undo)
			})
			if err != nil {
				return err
			}
			text := fmt.Sprintf("Session %s is out of handoffs. To bring it back: baton drop --undo %[1]s\n", key.Ref())
			if undo {
				text = fmt.Sprintf("Session %s is back in handoffs.\n", key.Ref())
			}
			return a.print(struct {
				session.Key
				Dropped bool `json:"dropped"`
			}{key, !undo}, text)
		}),
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "put it back")
	return cmd
}
