package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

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
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			p, dir, err := here()
			if err != nil {
				return err
			}
			other := project.Named(dir, args[0])
			link := "alias " + p.Key + " " + other.Key
			err = a.write(ctx, func(tx *store.Tx) error {
				if undo {
					return tx.RemoveCheckout(ctx, link)
				}
				if name, err := tx.ProjectName(ctx, other.Key); err != nil || name == "" {
					return errors.Join(err, fmt.Errorf("no history is filed under %s", other.Name))
				}
				return errors.Join(tx.SaveCheckout(ctx, link, p.Key, p.Name), tx.SaveCheckout(ctx, link, other.Key, other.Name))
			})
			if err != nil {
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
