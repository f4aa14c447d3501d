package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

// patience is how long a command waits for what hooks have reported to be stored.
const patience = 2 * time.Second

// read runs body against the store, once that has caught up with the hooks.
func (a *app) read(ctx context.Context, body func(store.Reader) error) error {
	if err := worker.CatchUp(ctx, a.env, patience); err != nil {
		a.warnf("the latest turns could not be stored: %v", err)
	}
	s, err := store.OpenReadOnly(ctx, a.env.Home.Database())
	if err != nil {
		return err
	}
	return errors.Join(s.View(ctx, body), s.Close())
}

// readIn is like read, in the current project or with all in every one.
func (a *app) readIn(ctx context.Context, all bool, body func(store.Reader, store.Scope) error) error {
	return a.read(ctx, func(r store.Reader) error {
		if all {
			return body(r, store.Everywhere())
		}
		p, _, err := here()
		if err != nil {
			return err
		}
		scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
		if err != nil {
			return err
		}
		return body(r, scope)
	})
}

// write runs body in a transaction.
func (a *app) write(ctx context.Context, body func(*store.Tx) error) error {
	if err := worker.CatchUp(ctx, a.env, patience); err != nil {
		return err
	}
	s, err := store.Open(ctx, a.env.Home.Database())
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

func allFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all", false, "cover every project, not just this folder's")
}
