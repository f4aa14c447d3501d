package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Issued is a member with a new token, which is shown this once.
type Issued struct {
	session.Member
	Token string `json:"token"`
}

// Add admits a new member, with the grants that they have.
func Add(ctx context.Context, tx *store.Tx, m session.Member, now time.Time) (Issued, error) {
	if known, err := tx.Admission(ctx, m.Name); err == nil {
		return Issued{}, fmt.Errorf("%s is the name of a member already; baton members rotate gives them a new token", known.Name)
	} else if !errors.Is(err, store.ErrNotFound) {
		return Issued{}, err
	}
	m.Added, m.Grants = now.UTC(), withGrants(nil, m.Grants)
	return issue(ctx, tx, m)
}

// Rotate gives a member a new token in place of the old. One who was revoked is admitted again.
func Rotate(ctx context.Context, tx *store.Tx, name string) (Issued, error) {
	a, err := find(ctx, tx.Reader, name)
	if err != nil {
		return Issued{}, err
	}
	a.Revoked = time.Time{}
	return issue(ctx, tx, a.Member)
}

func issue(ctx context.Context, tx *store.Tx, m session.Member) (Issued, error) {
	token, hash := newToken()
	return Issued{m, token}, save(ctx, tx, store.Admission{Member: m, TokenHash: hash})
}

// Revoke shuts a member out. What they have written stays, under their name.
func Revoke(ctx context.Context, tx *store.Tx, name string, now time.Time) (session.Member, error) {
	return amend(ctx, tx, name, func(m *session.Member) error {
		if m.Revoked.IsZero() {
			m.Revoked = now.UTC()
		}
		return nil
	})
}

// Grant sets a member's right in some projects, be it more than they had or less.
func Grant(ctx context.Context, tx *store.Tx, name string, grants []session.Grant) (session.Member, error) {
	return amend(ctx, tx, name, func(m *session.Member) error {
		m.Grants = withGrants(m.Grants, grants)
		return nil
	})
}

// TakeAway removes a member's grants in some projects, which are named as [Caller.Project] takes them.
func TakeAway(ctx context.Context, tx *store.Tx, name string, projects []string) (session.Member, error) {
	return amend(ctx, tx, name, func(m *session.Member) error {
		for _, project := range projects {
			p, err := pick(project, grantedTo(*m))
			if err != nil {
				return err
			}
			i := slices.IndexFunc(m.Grants, func(g session.Grant) bool { return g.Project == p.Key })
			if i < 0 {
				return fmt.Errorf("%s has no grant for %s; baton members lists what they have", m.Name, p.Name)
			}
			m.Grants = slices.Delete(m.Grants, i, i+1)
		}
		return nil
	})
}

func withGrants(grants, more []session.Grant) []session.Grant {
	for _, g := range more {
		grants = append(slices.DeleteFunc(grants, func(old session.Grant) bool { return old.Project == g.Project }), g)
	}
	slices.SortFunc(grants, func(a, b session.Grant) int { return strings.Compare(a.Name, b.Name) })
	return append([]session.Grant{}, grants...)
}

func amend(ctx context.Context, tx *store.Tx, name string, change func(*session.Member) error) (session.Member, error) {
	a, err := find(ctx, tx.Reader, name)
	if err == nil {
		err = change(&a.Member)
	}
	if err != nil {
		return session.Member{}, err
	}
	return a.Member, save(ctx, tx, a)
}

func save(ctx context.Context, tx *store.Tx, a store.Admission) error {
	if err := a.Check(); err != nil {
		return err
	}
	return tx.SaveAdmission(ctx, a)
}

func find(ctx context.Context, r store.Reader, name string) (store.Admission, error) {
	a, err := r.Admission(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("no member is called %q; baton members lists them", name)
	}
	return a, err
}
