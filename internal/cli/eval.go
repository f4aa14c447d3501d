package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/eval"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
)

func (a *app) evalCommand() *cobra.Command {
	var all bool
	var since, by string
	options := eval.Options{Checkouts: true}
	cmd := &cobra.Command{
		Use:   "eval [MEASURE]",
		Short: "Measure what baton keeps and passes on, in your own history",
		Long: "Measure what baton keeps and passes on, in your own history. It calls no model and changes nothing.\n" +
			"With a MEASURE, it shows that one over time, with every case behind it. The measures are:\n  " + strings.Join(eval.IDs(), ", "),
		Example:   "  baton eval\n  baton eval decisions --by week\n  baton eval --all --json",
		Args:      takes(0, 1),
		ValidArgs: eval.IDs(),
	}
	cmd.RunE = a.run(func(ctx context.Context, args []string) (err error) {
		if options.Since, err = search.ParseTime(since, time.Now(), false); err != nil {
			return wrongCall("--since: %v", err)
		}
		switch options.By = eval.Step(by); {
		case len(args) > 0 && !slices.Contains(eval.IDs(), args[0]):
			return wrongCall("there is no measure called %q; there are: %s", args[0], strings.Join(eval.IDs(), ", "))
		case !slices.Contains([]eval.Step{"", eval.Day, eval.Week, eval.Month}, options.By):
			return wrongCall("--by takes day, week or month, and got %q", by)
		case options.Limit < 1:
			return wrongCall("--limit must be at least 1")
		}
		return a.readIn(ctx, all, func(r store.Reader, scope store.Scope) error {
			report, err := eval.Run(ctx, r, scope, options)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.printHistory(report, report.Text())
			}
			report = report.Only(eval.ID(args[0]))
			return a.printHistory(report, report.Details())
		})
	})
	cmd.AddCommand(a.pairedCommand())
	allFlag(cmd, &all)
	cmd.Flags().StringVar(&since, "since", "", "leave out the sessions that ended before a date or an age, such as 2026-03-01 or 30d")
	cmd.Flags().StringVar(&by, "by", "", "day, week or month (default: what suits the history)")
	cmd.Flags().IntVar(&options.Limit, "limit", eval.DefaultLimit, "how many of the latest sessions to read")
	cmd.Flags().Uint64Var(&options.Seed, "seed", 0, "picks the points at which sessions are cut")
	return cmd
}
