package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// keepNotes updates the notes that are due. It holds no lock of the worker's, so a slow model never holds up capture.
func keepNotes(ctx context.Context, env config.Env) error {
	running, err := noteworthy(ctx, env)
	var updates errgroup.Group
	updates.SetLimit(4)
	for _, s := range running {
		updates.Go(func() error {
			return notes.Keeper{Env: env}.Update(ctx, s.Key, notes.IfDue)
		})
	}
	return errors.Join(err, updates.Wait())
}

// noteworthy returns the sessions whose notes are kept up. Only hooks tell that a session is running, so an import adds none.
func noteworthy(ctx context.Context, env config.Env) ([]store.Record, error) {
	settings, err := config.LoadSettings(env)
	if err != nil || !settings.Notes.Enabled {
		return nil, err
	}
	s, err := store.OpenReadOnly(ctx, env)
	if err != nil {
		return nil, err
	}
	running, err := s.LiveSessions(ctx, store.Everywhere(), time.Now().Add(-time.Hour))
	return running, errors.Join(err, s.Close())
}

// AwaitNotes returns once no update of a session's notes is running or due, or with notes.ErrBusy when patience has run out.
func AwaitNotes(ctx context.Context, env config.Env, key session.Key, patience time.Duration) error {
	woken := false
	for deadline := time.Now().Add(patience); ctx.Err() == nil; time.Sleep(5 * safefile.LockPoll) {
		if !notes.Running(env.Home, key) {
			running, err := noteworthy(ctx, env)
			if err != nil || !slices.ContainsFunc(running, func(s store.Record) bool { return s.Key == key }) {
				return err
			}
			if due, err := (notes.Keeper{Env: env}).IsDue(ctx, key); err != nil || !due {
				return err
			}
			// The update that was to do it may have crashed.
			if !woken {
				if err := Wake(env); err != nil {
					return err
				}
				woken = true
			}
		}
		if time.Now().After(deadline) {
			return notes.ErrBusy
		}
	}
	return ctx.Err()
}
