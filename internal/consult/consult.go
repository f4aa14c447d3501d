// Package consult lets an agent or a person ask advisers who know the project.
// Fill in a [Panel], then call [Panel.Ask].
//
// A consultation lives in the store, so every process shares it. Once it has
// ended or expired it is a session of the archive, which no handoff draws on.
package consult

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// The errors that callers may want to tell apart.
var (
	ErrDisabled = errors.New("llm_disabled")
	// ErrNoSession is for a consultation that never was, has ended or has expired.
	ErrNoSession = errors.New("session_not_found")
)

// InvalidError is a mistake in the arguments of a call.
type InvalidError struct{ error }

func invalid(format string, args ...any) error { return InvalidError{fmt.Errorf(format, args...)} }

// Panel is the advisers of one folder. It is safe for concurrent use.
type Panel struct {
	Env      config.Env
	Dir      string
	Audience session.Audience
	// Asker is who puts the questions.
	Asker session.Origin
	Now   func() time.Time
	// Archive stores a consultation that is over, and reports whether the user's settings let all of it in.
	Archive func(context.Context, *agent.Part) (whole bool, err error)
}

// sitting is what one call to a panel works with.
type sitting struct {
	Panel
	settings config.Settings
	policy   config.Policy
	roles    roles
	project  project.Project
	store    *store.Store
	scope    store.Scope
	// era is that of all that the call reads, and forgotten holds the secrets that must not come back.
	era       store.Era
	forgotten *redact.Forgotten
}

// sit reads the settings anew and opens the store for the length of work.
func sit[T any](ctx context.Context, p Panel, work func(*sitting) (T, error)) (result T, err error) {
	s := &sitting{Panel: p, project: project.Locate(p.Dir)}
	if s.settings, err = config.LoadSettings(p.Env); err != nil {
		return result, err
	}
	if s.policy, err = config.LoadPolicy(p.Env); err != nil {
		return result, err
	}
	if s.roles, err = loadRoles(p.Env, s.settings.Consult); err != nil {
		return result, err
	}
	if err := os.MkdirAll(p.Env.Home.Consulting(), safefile.FolderMode); err != nil {
		return result, err
	}
	if s.store, err = store.Open(ctx, p.Env); err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, s.store.Close()) }()
	if s.era, err = s.store.Era(ctx); err != nil {
		return result, err
	}
	graveyard, err := s.store.Graveyard(ctx)
	if err != nil {
		return result, err
	}
	s.forgotten = graveyard.Secrets
	if s.scope, err = s.store.ScopeOf(ctx, s.project.Checkout(), s.project.Keys()); err != nil {
		return result, err
	}
	s.scope.Audience = p.Audience
	return work(s)
}

// Roles returns every role, by name.
func (p Panel) Roles() ([]Role, error) {
	settings, err := config.LoadSettings(p.Env)
	if err != nil {
		return nil, err
	}
	return loadRoles(p.Env, settings.Consult)
}

// Role returns the role with a name.
func (p Panel) Role(name string) (Role, error) {
	all, err := p.Roles()
	if err != nil {
		return Role{}, err
	}
	return roles(all).named(name)
}

func (s *sitting) isOwners() bool { return s.Audience == session.OwnerOnly }

func (s *sitting) place() session.Place {
	return session.Place{Project: s.project.Key, Audience: s.Audience, Branch: s.clean(s.project.Branch()), Dir: s.clean(s.Dir)}
}

// clean makes text fit to be stored or sent.
func (s *sitting) clean(text string) string {
	return strings.TrimSpace(s.forgotten.Text(ingest.Clean(text)))
}

// keep makes a change that adds text to the project's history.
func (s *sitting) keep(ctx context.Context, change func(*store.Tx) error) error {
	err := s.store.UpdateSince(ctx, s.era, func(tx *store.Tx) error {
		return errors.Join(tx.SaveCheckout(ctx, s.project.Checkout(), s.project.Key, s.clean(s.project.Name)), change(tx))
	})
	if errors.Is(err, store.ErrErased) {
		return fmt.Errorf("%w, so this was not kept; try again", err)
	}
	return err
}

// mayKeep returns an error if baton is to store nothing here.
func (s *sitting) mayKeep() error {
	switch {
	case s.Audience == session.Unknown:
		return errors.New("baton cannot tell who is asking")
	case s.Env.Off():
		return errors.New("baton is off for this run; unset BATON_OFF to consult")
	case !s.policy.Allows(s.Dir, project.RealPath(s.Dir), s.project.Main):
		return errors.New("the user has turned baton off in this folder, and consulting would store what is said")
	}
	return nil
}
