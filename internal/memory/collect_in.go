package memory

import (
	"context"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// CollectIn is [Collect] for a review: of a scope's folders, and of dir, where no session need have run yet.
func CollectIn(ctx context.Context, tx *store.Tx, env config.Env, scope store.Scope, dir string, now time.Time) error {
	policy, err := config.LoadPolicy(env)
	if err != nil {
		return err
	}
	places, err := tx.Places(ctx, scope)
	if err != nil {
		return err
	}
	return Collect(ctx, tx, env, policy, append(places, session.Place{Root: dir}), now)
}
