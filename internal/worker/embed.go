package worker

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
)

// Embedding is a request to bring the vectors up to date. It has a lock of its
// own, so that a slow model never holds up capture.
type Embedding struct {
	// Wait says to wait for another process that is at it, rather than leave the work to that one.
	Wait     bool
	Progress func(done, total int64)
}

// Do carries out the request. It returns the model's id, or "" if none has been chosen.
func (e Embedding) Do(ctx context.Context, env config.Env) (id string, err error) {
	settings, err := config.LoadSettings(env)
	if err != nil {
		return "", err
	}
	model, err := embed.New(env, settings.Embed)
	if err != nil || model == nil {
		return "", err
	}
	if !store.Exists(env) {
		return model.ID, nil
	}
	lock := safefile.LockAt(env.Home.EmbedLock())
	locked, err := lock.Try()
	if err == nil && !locked && e.Wait {
		locked, err = true, lock.Wait(ctx)
	}
	if err != nil || !locked {
		return model.ID, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	s, err := openHolding(ctx, env, embedLock, e.Wait)
	if err != nil {
		return model.ID, leftToHolder(err)
	}
	if e.Progress == nil {
		e.Progress = func(int64, int64) {}
	}
	return model.ID, errors.Join(search.Backfill(ctx, s, model, e.Progress), s.Close())
}
