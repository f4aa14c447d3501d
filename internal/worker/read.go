package worker

import (
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
)

// Patience is how long a reader waits for what hooks have reported to be stored.
const Patience = 2 * time.Second

// Read runs body against the store, once that has caught up with the hooks. If
// it cannot catch up, behind is told why, and body runs all the same.
func Read(ctx context.Context, env config.Env, behind func(error), body func(store.Reader) error) error {
	if err := CatchUp(ctx, env, Patience); err != nil {
		behind(err)
	}
	s, err := store.OpenReadOnly(ctx, env.Home.Database())
	if errors.Is(err, store.ErrOutdated) {
		s, err = store.Open(ctx, env.Home.Database())
	}
	if err != nil {
		return err
	}
	return errors.Join(s.View(ctx, body), s.Close())
}
