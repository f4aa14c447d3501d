package cli

import (
	"context"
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
		Use:        "search QUERY",
		SuggestFor: []string{"find", "grep", "recall"},
		Short:      "Find what was said or done",
		Long: `Find what was said or done. Ask a plain question, or give a path, an identifier, an
error or a commit hash. Words in "double quotes" must appear just so.`,
		Example: "  baton search why did we drop the retry queue\n  baton search --role tool --since 2w ECONNRESET",
		Args:    takes(1, many),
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
				if len(results.Hits) == 0 {
					a.sayNoHits(form, s.Reach)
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

func (a *app) sayNoHits(form search.Form, reach search.Reach) {
	what, hint := "nothing was found", ""
	if form.Agent+form.Branch+form.Since+form.Until+form.File+form.Layer+form.Role != "" {
		what += " with those filters"
	}
	if reach == search.OwnProject {
		what, hint = what+" in this project", "--all searches every one"
	}
	a.sayNone(what, hint)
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
