package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/why"
)

func (a *app) whyCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "why PATH[:LINE] | COMMIT",
		Short: "Tell who wrote a file, a line or a commit, and why",
		Long: `Tell which sessions changed a file, a folder, a line or a commit, oldest first,
with what was asked and what was decided. baton show opens each [REF].`,
		Example: "  baton why internal/retry.go\n  baton why internal/retry.go:42\n  baton why internal/retry.go:42-50\n  baton why HEAD~2",
		Args:    takes(1, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if limit < 1 {
				return wrongCall("--limit must be at least 1")
			}
			if strings.TrimSpace(args[0]) == "" {
				return wrongCall("name a path, PATH:LINE or a commit")
			}
			p, dir, err := here()
			if err != nil {
				return err
			}
			return a.readIn(ctx, false, func(r store.Reader, scope store.Scope) error {
				answer, err := why.Explain(ctx, r, scope, p, dir, args[0], limit)
				if err != nil {
					return err
				}
				return a.printHistory(answer, answer.Text)
			})
		}),
	}
	cmd.Flags().IntVar(&limit, "limit", why.DefaultLimit, "the most sessions to show")
	return cmd
}
