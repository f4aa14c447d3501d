package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (a *app) promoteCommand() *cobra.Command {
	var terms memory.Terms
	var keep bool
	cmd := &cobra.Command{
		Use:   "promote REF",
		Short: "Accept a proposal, or mark a session's snapshot as reviewed",
		Long: `Accept a proposal, together with the supersession that baton review offers for it.
Given a session, mark its snapshot as reviewed.`,
		Example: "  baton promote mem-k3v9x2qa\n  baton promote mem-k3v9x2qa --text \"Use pnpm\"\n  baton promote 3f2a91c0",
		Args:    takes(1, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			reviewer, err := a.reviewer(ctx)
			if err != nil {
				return err
			}
			if !memory.IsRef(args[0]) {
				if terms.Text != "" || terms.Global || keep || len(terms.Supersedes) > 0 {
					return wrongCall("those flags go with a memory, and %q is not the id of one", args[0])
				}
				return a.approve(ctx, reviewer, args[0])
			}
			m, text, err := a.promote(ctx, reviewer, args[0], terms, keep)
			if err != nil {
				return err
			}
			return a.print(m, text)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&terms.Text, "text", "", "accept it in these words")
	flags.BoolVar(&terms.Global, "all", false, "make it hold in every project")
	flags.StringArrayVar(&terms.Supersedes, "supersedes", nil, "the id of a memory that it replaces")
	flags.BoolVar(&keep, "keep", false, "keep the memories that it would supersede")
	tolerate(cmd, "yes", "y")
	return cmd
}

// promote accepts a proposal. Unless it is told what to supersede, or to keep all, it takes the offer.
func (a *app) promote(ctx context.Context, reviewer memory.Reviewer, id string, terms memory.Terms, keep bool) (m session.Memory, text string, err error) {
	err = a.amend(ctx, true, func(tx *store.Tx, scope store.Scope) error {
		if m, err = memory.Find(ctx, tx.Reader, scope, id); err != nil {
			return err
		}
		terms.TakeOffer = !keep && len(terms.Supersedes) == 0
		if m, err = reviewer.Promote(ctx, tx, m, terms); err != nil {
			return err
		}
		text, err = promotedText(ctx, tx.Reader, m)
		return err
	})
	if err == nil {
		a.caution(m.ID)
		err = monitor.Publish(ctx, a.env)
	}
	return m, text, err
}

func (a *app) approve(ctx context.Context, reviewer memory.Reviewer, ref string) error {
	var key session.Key
	if err := a.amend(ctx, true, func(tx *store.Tx, scope store.Scope) error {
		target, err := search.Resolve(ctx, tx.Reader, scope, ref)
		if err != nil {
			return err
		}
		key = target.Session.Key
		return reviewer.Approve(ctx, tx, target.Session)
	}); err != nil {
		return err
	}
	return a.print(struct {
		session.Key
		Reviewer string `json:"reviewer"`
	}{key, reviewer.Name}, fmt.Sprintf("The snapshot of session %s is marked as reviewed by %s.\n", key.Ref(), reviewer.Name))
}

func (a *app) rejectCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "reject ID",
		Short:   "Turn a proposal down for good, or take a memory out of use",
		Long:    "Turn a proposal down for good, or take a memory out of use. Its text is kept, so that it\nis not proposed again; baton forget erases it.",
		Example: "  baton reject mem-k3v9x2qa",
		Args:    takes(1, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			reviewer, err := a.reviewer(ctx)
			if err != nil {
				return err
			}
			m, text, err := a.reject(ctx, reviewer, args[0])
			if err != nil {
				return err
			}
			return a.print(m, text)
		}),
	}
}

func (a *app) reject(ctx context.Context, reviewer memory.Reviewer, id string) (m session.Memory, text string, err error) {
	err = a.amend(ctx, true, func(tx *store.Tx, scope store.Scope) error {
		if m, err = memory.Find(ctx, tx.Reader, scope, id); err == nil {
			m, err = reviewer.Reject(ctx, tx, m)
		}
		return err
	})
	if err == nil {
		err = monitor.Publish(ctx, a.env)
	}
	return m, fmt.Sprintf("Rejected. To take that back: baton promote %s\n", id), err
}
