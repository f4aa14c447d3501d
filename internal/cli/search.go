package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
)

func (a *app) searchCommand() *cobra.Command {
	var all bool
	var q search.Query
	cmd := &cobra.Command{
		Use:     "search QUERY",
		Short:   "Find what was said or done",
		Example: "  baton search rate limit retry\n  baton search --all --sessions ECONNRESET",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if q.Text = strings.Join(args, " "); q.Limit < 1 {
				return wrongCall("--limit must be at least 1")
			}
			return a.readIn(ctx, all, func(r store.Reader, scope store.Scope) error {
				results, err := search.Searcher{Reader: r, Here: scope, Chunks: search.Chunking{Window: 4, Overlap: 3}, Now: time.Now()}.Find(ctx, q)
				hits := results.Hits
				if err != nil {
					return err
				}
				var text strings.Builder
				for _, hit := range hits {
					fmt.Fprintf(&text, "%s  %s %s %s\n    %s\n", hit.Ref, hit.Time.Local().Format(time.DateOnly), hit.Agent, hit.Role, hit.Snippet)
				}
				if len(hits) == 0 && !a.json {
					a.warnf("nothing was found")
				}
				return a.printHistory(struct {
					Hits []search.Hit `json:"hits"`
				}{hits}, text.String())
			})
		}),
	}
	allFlag(cmd, &all)
	cmd.Flags().IntVar(&q.Limit, "limit", 10, "the most hits to show")
	cmd.Flags().BoolVar(&q.PerSession, "sessions", false, "show one hit a session")
	return cmd
}
