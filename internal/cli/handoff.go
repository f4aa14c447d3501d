package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

type handoffFlags struct {
	branch, session string
	history, full   bool
}

func (f handoffFlags) room() handoff.Size {
	if f.full {
		return handoff.Unlimited
	}
	return handoff.Cap
}

func (a *app) handoffCommand() *cobra.Command {
	var f handoffFlags
	cmd := &cobra.Command{
		Use:     "handoff",
		Short:   "Show where the work on this branch stands",
		Example: "  baton handoff\n  baton handoff --branch fix-login --history",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if f.branch != "" && f.session != "" {
				return wrongCall("--branch and --session cannot be combined")
			}
			if f.session != "" {
				return a.read(ctx, func(r store.Reader) error { return a.sessionHandoff(ctx, r, f) })
			}
			return a.atDesk(ctx, func(desk *handoff.Desk) error { return a.branchHandoff(ctx, desk, f) })
		}),
	}
	cmd.Flags().StringVar(&f.branch, "branch", "", "show this branch, not the one checked out")
	cmd.Flags().StringVar(&f.session, "session", "", "show one session's own snapshot, from any folder")
	cmd.Flags().BoolVar(&f.history, "history", false, "show every snapshot, and what changed from each to the next")
	cmd.Flags().BoolVar(&f.full, "full", false, "include what the cap of 40 lines and 4,000 bytes leaves out")
	return cmd
}

// atDesk runs body with the current folder's desk, as a session starting here would find it.
func (a *app) atDesk(ctx context.Context, body func(*handoff.Desk) error) error {
	p, dir, err := here()
	if err != nil {
		return err
	}
	policy, err := config.LoadPolicy(a.env)
	if err != nil {
		return err
	}
	entries, err := spool.List(a.env.Home)
	if err != nil {
		return err
	}
	return a.read(ctx, func(r store.Reader) error {
		peek := ingest.Peek{Env: a.env, Policy: policy, Dir: dir, Entries: entries, Until: time.Now().Add(time.Minute)}
		desk, err := handoff.Open(ctx, r, p, peek)
		if err != nil {
			return err
		}
		return body(desk)
	})
}

func (a *app) branchHandoff(ctx context.Context, desk *handoff.Desk, f handoffFlags) error {
	branch := cmp.Or(f.branch, desk.Project.Branch())
	if f.history {
		entries, err := desk.View.Log(ctx, desk.View.Scope, desk.Names(branch))
		if err != nil {
			return err
		}
		return a.printLog(entries)
	}
	h, err := desk.Branch(ctx, branch, f.room())
	if err != nil {
		return err
	}
	if h.Text == "" && !a.json {
		a.warnf("no work is recorded on %s; baton log lists the project's sessions", cmp.Or(branch, "this folder"))
	}
	return a.printHistory(h, h.Text)
}

func (a *app) sessionHandoff(ctx context.Context, r store.Reader, f handoffFlags) error {
	target, err := search.Resolve(ctx, r, store.Everywhere(), f.session)
	if err != nil {
		return err
	}
	if f.history {
		entries, err := r.LogOf(ctx, store.Everywhere(), target.Session)
		if err != nil {
			return err
		}
		return a.printLog(entries)
	}
	out, spoken, err := ingest.Stored(r, store.Everywhere()).Outline(ctx, target.Session.Key)
	if err != nil {
		return err
	}
	h := handoff.Handoff{Others: []session.Key{}, Notes: []string{}}
	if spoken {
		h = handoff.Own(out.Whole, time.Now(), f.room())
	}
	return a.printHistory(h, h.Text)
}

func (a *app) printLog(entries []session.LogEntry) error {
	changes := handoff.Changes(entries)
	text := handoff.HistoryText(changes)
	if len(changes) == 0 && !a.json {
		a.warnf("no session has closed here yet")
	}
	return a.printHistory(struct {
		Text      string           `json:"text"`
		Snapshots []handoff.Change `json:"snapshots"`
	}{text, changes}, text)
}

func (a *app) dropCommand() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use:     "drop REF",
		Short:   "Take a session's work out of handoffs",
		Long:    "Take a session's work out of handoffs. It stays in the history, and search still finds it.",
		Example: "  baton drop 3f2a91c0\n  baton drop --undo 3f2a91c0",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			var key session.Key
			err := a.write(ctx, func(tx *store.Tx) error {
				target, err := search.Resolve(ctx, tx.Reader, store.Everywhere(), args[0])
				if err != nil {
					return err
				}
				key = target.Session.Key
				return handoff.Drop(ctx, tx, a.env.Home, target.Session, !undo)
			})
			if err != nil {
				return err
			}
			text := fmt.Sprintf("Session %s is out of handoffs. To bring it back: baton drop --undo %[1]s\n", key.Ref())
			if undo {
				text = fmt.Sprintf("Session %s is back in handoffs.\n", key.Ref())
			}
			return a.print(struct {
				session.Key
				Dropped bool `json:"dropped"`
			}{key, !undo}, text)
		}),
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "put it back")
	return cmd
}
