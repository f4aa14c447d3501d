// Package team knows a hub's members, and what each may do. [Identify] turns a token into a [Caller],
// and all that is done for a request is done within [Caller.Scope] and after [Caller.Check].
//
// To keep what exists from a caller who may not read it, look a thing up in Scope(Read) first,
// which fails with "not found", and only then Check the right that changing it takes.
package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// ErrForbidden is returned, with the reason, for what a caller has no right to do.
var ErrForbidden = errors.New("forbidden")

// Caller is whoever made a request. The zero value may do nothing.
type Caller struct {
	session.Member
	// Local is set for the owner of a store that is no hub, who may do all.
	Local bool
}

// Owner returns the person whose machine this is.
func Owner(name string) Caller { return Caller{Member: session.Member{Name: name}, Local: true} }

// May reports whether the caller has a right in a project. What holds in every project has the
// empty key, and takes the right in all of them. No member has a right in a chat.
func (c Caller) May(right session.Right, project string) bool {
	switch {
	case c.Local:
		return true
	case c.Agent && right == session.MayReview, session.Place{Project: project}.InChat():
		return false
	}
	return slices.ContainsFunc(c.Grants, func(g session.Grant) bool {
		return (g.Project == session.AllProjects || g.Project == project) && g.Right.Includes(right)
	})
}

// RightIn returns the widest right that the caller has in a project, or "".
func (c Caller) RightIn(project string) session.Right {
	for _, right := range []session.Right{session.MayReview, session.MayWrite, session.MayRead} {
		if c.May(right, project) {
			return right
		}
	}
	return ""
}

// Check is like May, and says what is lacking. Its answer does not depend on what the store holds.
func (c Caller) Check(right session.Right, project string) error {
	switch {
	case c.May(right, project):
		return nil
	case c.Agent && right == session.MayReview:
		return fmt.Errorf("%w: %s is an agent, and only a person may review", ErrForbidden, c.Name)
	case project == "":
		return fmt.Errorf("%w: that bears on every project, and %s has no %s right in all of them", ErrForbidden, c.Name, right)
	}
	return fmt.Errorf("%w: %s has no %s right in that project", ErrForbidden, c.Name, right)
}

// Scope returns all the projects in which the caller has a right.
func (c Caller) Scope(right session.Right) store.Scope {
	if c.Local {
		return store.Everywhere()
	}
	scope := store.Scope{AllProjects: c.May(right, ""), Audience: session.OwnerOnly, Confined: true}
	for _, g := range c.Grants {
		if !scope.AllProjects && c.May(right, g.Project) {
			scope.Projects = append(scope.Projects, g.Project)
		}
	}
	return scope
}

// ScopeIn returns the scope of one project, by its key, if the caller has a right there.
// Only the local owner's includes the project's aliases.
func (c Caller) ScopeIn(ctx context.Context, r store.Reader, right session.Right, project string) (store.Scope, error) {
	if c.Local {
		return r.ScopeOf(ctx, "", []string{project})
	}
	if err := c.Check(right, project); err != nil {
		return store.Scope{}, err
	}
	return store.Scope{Projects: []string{project}, Audience: session.OwnerOnly, Confined: !c.May(session.MayRead, "")}, nil
}

// Reviewer returns the caller as one, if they are a person with the review right in a project.
func (c Caller) Reviewer(project string, now time.Time) (memory.Reviewer, error) {
	if err := c.Check(session.MayReview, project); err != nil {
		return memory.Reviewer{}, err
	}
	return memory.Reviewer{Name: c.Name, Now: now, Only: new(c.Scope(session.MayReview))}, nil
}

type callerKey struct{}

// With returns a context that carries a request's caller. A member's keeps projects apart.
func With(ctx context.Context, c Caller) context.Context {
	if !c.Local {
		ctx = store.KeepApart(ctx)
	}
	return context.WithValue(ctx, callerKey{}, c)
}

// From returns the caller that a context carries, or else one who may do nothing.
func From(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}
