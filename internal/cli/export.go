package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/transfer"
)

func (a *app) exportCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write the history out as JSON Lines, which import reads again",
		Example: "  baton export --all > history.jsonl",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			return a.readIn(ctx, all, func(r store.Reader, scope store.Scope) error { return transfer.Export(ctx, r, scope, a.stdout) })
		}),
	}
	allFlag(cmd, &all)
	return cmd
}
