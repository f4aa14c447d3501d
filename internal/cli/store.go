package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

const patience = worker.Patience

// read runs body against the store, once that has caught up with the hooks.
func (a *app) read(ctx context.Context, body func(store.Reader) error) error {
	a.warnOfSpool()
	return worker.Read(ctx, a.env, a.warnBehind, body)
}

// catchUp stores what the hooks have left, for a command that can do without it.
func (a *app) catchUp(ctx context.Context) {
	if err := worker.CatchUp(ctx, a.env, patience); err != nil {
		a.warnBehind(err)
	}
}

func (a *app) warnBehind(err error) { a.warnf("the latest turns could not be stored: %v", err) }

// readIn is like read, in the current project or with all in every one.
func (a *app) readIn(ctx context.Context, all bool, body func(store.Reader, store.Scope) error) error {
	if err := a.checkReach(all); err != nil {
		return err
	}
	return a.read(ctx, func(r store.Reader) error {
		scope, err := a.scope(ctx, r, all)
		if err != nil {
			return err
		}
		return body(r, scope)
	})
}

// scope returns the caller's view of the current project, or with all of every one.
func (a *app) scope(ctx context.Context, r store.Reader, all bool) (store.Scope, error) {
	if audience := a.audience(); all || audience != session.OwnerOnly {
		return store.Scope{AllProjects: true, Audience: audience}, nil
	}
	p, _, err := here()
	if err != nil {
		return store.Scope{}, err
	}
	return r.ScopeOf(ctx, p.Checkout(), p.Keys())
}

// write runs body in a transaction.
func (a *app) write(ctx context.Context, body func(*store.Tx) error) error {
	if err := worker.CatchUp(ctx, a.env, patience); err != nil {
		return err
	}
	s, err := store.Open(ctx, a.env)
	if err != nil {
		return err
	}
	return errors.Join(s.Update(ctx, body), s.Close())
}

// here returns the current folder and its project.
func here() (project.Project, string, error) {
	dir, err := os.Getwd()
	return project.Locate(dir), dir, err
}

// amend runs body in a transaction, in the current project or with all in every one. Handoffs then show the change.
func (a *app) amend(ctx context.Context, all bool, body func(*store.Tx, store.Scope) error) error {
	p, _, err := here()
	if err != nil {
		return err
	}
	return worker.Amend(ctx, a.env, a.callingSession(), func(tx *store.Tx) error {
		scope, err := a.scope(ctx, tx.Reader, all)
		if err != nil {
			return err
		}
		if err := body(tx, scope); err != nil {
			return err
		}
		// A memory may be all that is known of a project, and must follow it when its remote changes.
		if memories, err := tx.Memories(ctx, store.Scope{Projects: []string{p.Key}, Audience: session.OwnerOnly}, ""); err != nil ||
			!slices.ContainsFunc(memories, func(m session.Memory) bool { return m.Project == p.Key }) {
			return err
		}
		return tx.SaveCheckout(ctx, p.Checkout(), p.Key, ingest.Clean(p.Name))
	})
}
