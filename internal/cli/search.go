package cli

import (
	"context"
	"math"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
)

func (a *app) searchCommand() *cobra.Command {
	var all bool
	var form search.Form
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find what was said or done",
		Long: `Find what was said or done. Ask a plain question, or give a path, an identifier, an
error or a commit hash. Words in "double quotes" must appear just so.`,
		Example: "  baton search why did we drop the retry queue\n  baton search --role tool --since 2w ECONNRESET",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if form.Text = strings.Join(args, " "); form.Limit < 1 {
				return wrongCall("--limit must be at least 1")
			}
			// A search is over in milliseconds, of which collections would take a fifth.
			defer debug.SetGCPercent(debug.SetGCPercent(800))
			return a.withSearcher(ctx, all, func(s search.Searcher) error {
				q, err := s.Query(form)
				if err != nil {
					return wrongCallError{err}
				}
				results, err := s.Find(ctx, q)
				if err != nil {
					return err
				}
				for _, note := range results.Notes {
					a.warnf("%s", note)
				}
				if len(results.Hits) == 0 && !a.json && s.Reach == search.OwnProject {
					a.warnf("nothing was found in this project; --all searches every one")
				} else if len(results.Hits) == 0 && !a.json {
					a.warnf("nothing was found")
				}
				return a.printHistory(results, results.Text())
			})
		}),
	}
	allFlag(cmd, &all)
	flags := cmd.Flags()
	flags.IntVar(&form.Limit, "limit", 10, "the most hits to show")
	flags.BoolVar(&form.PerSession, "sessions", false, "show one hit a session")
	flags.StringVar(&form.Agent, "agent", "", "only this agent's sessions, such as claude-code or codex")
	flags.StringVar(&form.Branch, "branch", "", "only what happened on this branch")
	flags.StringVar(&form.Since, "since", "", "only from this date or age on, such as 2026-01-31 or 3d")
	flags.StringVar(&form.Until, "until", "", "only up to this date or age")
	flags.StringVar(&form.File, "file", "", "only sessions that edited this file or folder")
	flags.StringVar(&form.Layer, "layer", "", "only state, episode, artifact or memory")
	flags.StringVar(&form.Role, "role", "", "only user, assistant or tool")
	return cmd
}

// withSearcher runs body with a searcher for the current folder, or with all for every project.
func (a *app) withSearcher(ctx context.Context, all bool, body func(search.Searcher) error) error {
	_, dir, err := here()
	if err != nil {
		return err
	}
	if err := a.checkReach(all); err != nil {
		return err
	}
	return a.read(ctx, func(r store.Reader) error {
		s, err := search.From(ctx, r, a.env, dir)
		if err != nil {
			return err
		}
		if all {
			s.Reach = search.Everywhere
		}
		return body(s.For(a.audience()))
	})
}

func (a *app) showCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "show REF",
		Short: "Show a session, or some of its messages",
		Long: `Show a session, or some of its messages. A REF is one of:

  SESSION          its id, or enough of the start of it
  SESSION:N-M      its events N to M; also N alone, and N- for all from N
  SESSION:cN       its chunk N
  SESSION#MESSAGE  one message, by the agent's own id`,
		Example: "  baton show 3f2a91c0\n  baton show 3f2a91c0:12-20",
		Args:    cobra.ExactArgs(1),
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
