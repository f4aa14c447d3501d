package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (a *app) logCommand() *cobra.Command {
	var all bool
	var limit int
	cmd := &cobra.Command{
		Use:        "log",
		SuggestFor: []string{"list", "ls", "history", "sessions"},
		Short:      "List sessions, one line each, newest first",
		Example:    "  baton log --limit 10\n  baton log --all --json",
		Args:       takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if limit < 0 {
				return wrongCall("--limit cannot be negative")
			}
			return a.readIn(ctx, all, func(r store.Reader, scope store.Scope) error {
				lines, err := r.Index(ctx, scope, limit)
				if err != nil {
					return err
				}
				var text strings.Builder
				for _, line := range lines {
					if line.Dropped {
						text.WriteString("(dropped) ")
					}
					fmt.Fprintln(&text, handoff.IndexText(line))
				}
				if len(lines) == 0 {
					a.sayNoSessions(all, "log")
				}
				return a.printHistory(struct {
					Sessions []session.IndexLine `json:"sessions"`
				}{append([]session.IndexLine{}, lines...)}, text.String())
			})
		}),
	}
	allFlag(cmd, &all)
	cmd.Flags().IntVarP(&limit, "limit", "n", 0, "list only the latest `N`")
	return cmd
}

func (a *app) sayNoSessions(all bool, command string) {
	if all {
		a.sayNone("no sessions are recorded", "baton import reads the earlier ones")
	} else {
		a.sayNone("no sessions are recorded in this project", "baton "+command+" --all covers every one")
	}
}
