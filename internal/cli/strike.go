package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (a *app) strikeCommand() *cobra.Command {
	var undo, list bool
	cmd := &cobra.Command{
		Use:   "strike WORDS",
		Short: "Take a wrong line or a settled question out of handoffs",
		Long: `Take a wrong line or a settled question out of handoffs, for good. Name it by some of its
words. From an agent's shell the line is only hidden, until a person confirms that in baton review.`,
		Example: "  baton strike should the cache be shared\n  baton strike --undo line-4hq7m2zd\n  baton strike --list",
		RunE: a.run(func(ctx context.Context, args []string) error {
			words := strings.TrimSpace(strings.Join(args, " "))
			if list != (words == "") || list && undo {
				return wrongCall("give some words of the line, or --list alone")
			} else if list {
				return a.listStrikes(ctx)
			}
			s, err := a.strike(ctx, words, undo, false)
			if err != nil {
				return err
			}
			return a.printHistory(s, memory.StrikeText(s))
		}),
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "bring the line back")
	cmd.Flags().BoolVar(&list, "list", false, "list the lines that are out")
	return cmd
}

func (a *app) strike(ctx context.Context, words string, undo, all bool) (s session.Strike, err error) {
	reviewer, notPerson := a.reviewer(ctx)
	err = a.amend(ctx, all, func(tx *store.Tx, scope store.Scope) (err error) {
		switch {
		case undo:
			s, err = memory.Restore(ctx, tx, scope, words, notPerson != nil)
		case notPerson != nil:
			s, err = memory.Hide(ctx, tx, scope, words, a.callerName(), time.Now())
		default:
			s, err = reviewer.Strike(ctx, tx, scope, words)
		}
		return err
	})
	return s, err
}

func (a *app) listStrikes(ctx context.Context) error {
	return a.readIn(ctx, false, func(r store.Reader, scope store.Scope) error {
		strikes, err := memory.Strikes(ctx, r, scope, session.Hidden, session.Struck)
		if err != nil {
			return err
		}
		var text strings.Builder
		for _, s := range strikes {
			fmt.Fprintf(&text, "%s  %s by %s: %s\n", s.ID, s.Status, s.By, s.Words())
		}
		if len(strikes) == 0 {
			a.sayNone("no line is struck out here", "")
		}
		return a.printHistory(struct {
			Strikes []session.Strike `json:"strikes"`
		}{strikes}, text.String())
	})
}
