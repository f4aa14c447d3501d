package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
)

func (a *app) aliasCommand() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use:   "alias FOLDER|REMOTE",
		Short: "Count an old folder's or remote's history as this project's",
		Long: `Count an old folder's or remote's history as this project's. It is needed when a
checkout has been moved or deleted; a remote that is renamed in place is followed.`,
		Example: "  baton alias ~/old/shop\n  baton alias git@example.com:team/old-name.git",
		Args:    takes(1, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			p, dir, err := here()
			if err != nil {
				return err
			}
			// An alias opens the other project's history to this one's sessions.
			if err := a.checkReach(!undo); err != nil {
				return err
			}
			other := project.Named(dir, a.env.Expand(args[0]))
			if other.Key == p.Key {
				return fmt.Errorf("%s is part of this project; name the old folder or remote", args[0])
			}
			if err := a.write(ctx, func(tx *store.Tx) error {
				if undo {
					return ingest.Unalias(ctx, tx, p, other)
				}
				return ingest.Alias(ctx, tx, p, other)
			}); err != nil {
				return err
			}
			text := fmt.Sprintf("%s and %s now share their history.\n", other.Name, p.Name)
			if undo {
				text = fmt.Sprintf("%s is not an alias of %s.\n", other.Name, p.Name)
			}
			return a.print(struct {
				Project string `json:"project"`
				Alias   string `json:"alias"`
				Linked  bool   `json:"linked"`
			}{p.Key, other.Key, !undo}, text)
		}),
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "separate them again")
	return cmd
}
