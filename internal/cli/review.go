package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (a *app) reviewCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Accept, edit or reject what agents and models have proposed",
		Long: `Go through what agents and models have proposed, each with its evidence. One key rules on it.
With --json it only lists them; baton promote and baton reject then rule on one.`,
		Example: "  baton review\n  baton review --json",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			d, err := a.docket(ctx, all)
			if err != nil {
				return err
			}
			reviewer, notPerson := a.reviewer(ctx)
			switch waiting := d.Size(); {
			case a.json:
				return a.print(d, "")
			case waiting == 0:
				return a.print(d, "Nothing is waiting for review.\n")
			case notPerson != nil:
				// An agent is not shown what no person has approved.
				return a.print(d, handoff.Count(waiting, "item")+" to review. The user can run baton review in a terminal of their own.\n")
			}
			r := &review{app: a, reviewer: reviewer, keys: newKeyboard(a.stdin, a.stdout)}
			if err := r.goThrough(ctx, d); !errors.Is(err, errQuit) {
				return err
			}
			return nil
		}),
	}
	allFlag(cmd, &all)
	return cmd
}

func (a *app) docket(ctx context.Context, all bool) (d memory.Docket, err error) {
	if err := a.checkReach(all); err != nil {
		return d, err
	}
	_, dir, err := here()
	if err != nil {
		return d, err
	}
	err = a.amend(ctx, all, func(tx *store.Tx, scope store.Scope) (err error) {
		if err = memory.CollectIn(ctx, tx, a.env, scope, dir, time.Now()); err == nil {
			d, err = memory.DocketOf(ctx, tx.Reader, scope, time.Now())
		}
		return err
	})
	return d, err
}

// review is a person going through a docket. No lock is held while they think.
type review struct {
	*app
	reviewer memory.Reviewer
	keys     *keyboard
}

var errQuit = errors.New("the reviewer has left")

func (r *review) goThrough(ctx context.Context, d memory.Docket) error {
	if err := r.ruleOnConflicts(ctx, d.Conflicts); err != nil {
		return err
	}
	for i, listed := range d.Proposals {
		// An earlier ruling may have settled this one, or given it something to supersede.
		var c memory.Case
		if err := r.readIn(ctx, false, func(reader store.Reader, here store.Scope) error {
			m, err := store.OrZero(reader.Memory(ctx, store.Everywhere(), listed.ID))
			if err == nil {
				c, err = memory.CaseOf(ctx, reader, store.Everywhere(), m)
			}
			return errors.Join(err, c.SeenFrom(ctx, reader, here.Projects))
		}); err != nil {
			return err
		}
		if c.Status == session.Proposed {
			r.sayf("\n[%d/%d] %s", i+1, len(d.Proposals), c.Describe())
			if err := r.ruleOnProposal(ctx, c); err != nil {
				return err
			}
		}
	}
	for _, s := range d.Hidden {
		r.sayf("\n%s: %s was told that this line is wrong, and it is hidden\n  %s\n", s.ID, s.By, s.Line.Text)
		if err := r.ruleOnLine(ctx, s); err != nil {
			return err
		}
	}
	if r.keys.ended {
		r.sayf("\nTo rule on one: baton promote ID, baton reject ID or baton strike [--undo] ID\n")
	}
	return nil
}

// ask returns the first letter of one of the options, or 's' for a skip, as when there is no more input.
func (r *review) ask(options ...string) (byte, error) {
	key, err := r.keys.choose(append(options, "skip", "quit"))
	if key == 'q' {
		return key, errQuit
	} else if errors.Is(err, io.EOF) {
		return 's', nil
	}
	return key, err
}

func (r *review) ruleOnProposal(ctx context.Context, c memory.Case) error {
	r.caution(c.ID)
	options := []string{"accept", "edit", "reject"}
	if len(c.Replaces) > 0 {
		options = append(options, "both stay")
	}
	if c.Project != "" {
		options = append(options, "global")
	}
	key, err := r.ask(options...)
	if err != nil || key == 's' {
		return err
	}
	terms := memory.Terms{Global: key == 'g'}
	if key == 'e' {
		if terms.Text, err = r.keys.edit(c.Text); errors.Is(err, io.EOF) || strings.TrimSpace(terms.Text) == "" {
			return r.ruleOnProposal(ctx, c)
		} else if err != nil {
			return err
		}
	}
	var text string
	if r.reviewer.Now = time.Now(); key == 'r' {
		_, text, err = r.reject(ctx, r.reviewer, c.ID)
	} else {
		_, text, err = r.promote(ctx, r.reviewer, c.ID, terms, key == 'b')
	}
	if errors.Is(err, memory.ErrUnfit) {
		r.warnf("%v", err)
		return r.ruleOnProposal(ctx, c)
	} else if err != nil {
		return err
	}
	return show(r.stdout, text)
}

func (r *review) ruleOnLine(ctx context.Context, s session.Strike) error {
	key, err := r.ask("agree", "restore")
	if err != nil || key == 's' {
		return err
	}
	if s, err = r.strike(ctx, s.ID, key == 'r', true); err != nil {
		return err
	}
	return show(r.stdout, memory.StrikeText(s))
}
