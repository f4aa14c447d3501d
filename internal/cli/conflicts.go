package cli

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
)

func (r *review) ruleOnConflicts(ctx context.Context, conflicts []memory.Conflict) error {
	var superseded []string
	for _, c := range conflicts {
		if slices.Contains(superseded, c.First.ID) || slices.Contains(superseded, c.Second.ID) {
			continue
		}
		r.sayf("\n%s", c.Describe())
		key, err := r.ask("1 stays", "2 stays", "both stay")
		switch {
		case err != nil:
			return err
		case key == 's':
			continue
		case key == '2':
			c.First, c.Second = c.Second, c.First
		}
		if err := r.amend(ctx, true, func(tx *store.Tx, _ store.Scope) error {
			if key == 'b' {
				return memory.KeepBoth(ctx, tx, c)
			}
			superseded = append(superseded, c.Second.ID)
			return r.reviewer.KeepOne(ctx, tx, c.First.ID, c.Second.ID)
		}); err != nil {
			return err
		}
	}
	return nil
}
