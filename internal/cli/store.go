package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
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

func (a *app) warnBehind(err error) { a.warnf("the latest turns could not be stored: %v", err) }

// checkReach refuses all projects to an agent, unless the user has allowed them.
func (a *app) checkReach(all bool) error {
	if !all || !a.inAgent() || a.audience() != session.OwnerOnly {
		return nil
	}
	if settings, err := config.LoadSettings(a.env); err != nil || !settings.Search.OtherProjects {
		return errors.Join(err, fmt.Errorf("an agent may see other projects only if the user sets other_projects = true under [search] in %s", a.env.SettingsFile))
	}
	return nil
}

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

func allFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all", false, "cover every project, not just this folder's")
}
