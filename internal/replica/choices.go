package replica

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// LimitTo returns the keys of some projects, with those of their aliases that have a history.
func LimitTo(ctx context.Context, r store.Reader, projects []project.Project) (limit stream.Limit, err error) {
	for _, p := range projects {
		scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
		if err != nil {
			return nil, err
		}
		limit = append(limit, p.Key)
		for _, key := range scope.Projects {
			if known, err := r.ProjectsCalled(ctx, key); err != nil {
				return nil, err
			} else if len(known) > 0 {
				limit = append(limit, key)
			}
		}
	}
	slices.Sort(limit)
	return slices.Compact(limit), nil
}

// SaveShares keeps a change of what is shared, and has the next sync look at everything again, since more may now travel.
func (r *Replica) SaveShares(ctx context.Context, home config.Home) error {
	return errors.Join(r.Save(home), r.Store.Update(ctx, func(tx *store.Tx) error { return tx.TouchAll(ctx) }))
}
