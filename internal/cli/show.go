package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/search"
)

func (a *app) showCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "show REF",
		Short: "Show a session, some of its messages, or a memory",
		Long: `Show a session, some of its messages, or a memory. baton log and baton search print
the REF, which is one of:

  SESSION          its id, or enough of the start of it
  SESSION:N-M      its events N to M; also N alone, and N- for all from N
  SESSION:cN       its chunk N
  SESSION#MESSAGE  one message, by the agent's own id
  mem-ID           a memory`,
		Example: "  baton show 3f2a91c0\n  baton show 3f2a91c0:12-20",
		Args:    takes(1, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			return a.withSearcher(ctx, all || !a.inAgent(), func(s search.Searcher) error {
				shown, err := s.Show(ctx, args[0], math.MaxInt)
				if err != nil {
					return err
				}
				return a.printHistory(shown, shown.Text)
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "look in every project, as it does anyway outside an agent's shell")
	return cmd
}
