package notes

import (
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// ErrBusy is returned when another update of the session outlasts a keeper's patience.
var ErrBusy = errors.New("another update of these notes is still running")

var errErased = errors.New("something was forgotten during the update, so nothing was saved; try again")

// When says which updates are made.
type When int

const (
	// IfDue obeys the thresholds, and leaves the work to an update that is running.
	IfDue When = iota
	// Now ignores the thresholds, and waits for an update that is running.
	Now
)

// Keeper updates notes from what is stored. Its caller must not hold the worker's lock, as it may wait for a model.
type Keeper struct {
	Env config.Env
	// Patience is how long [Now] waits for another update. With none it waits for as long as its context lasts.
	Patience time.Duration
}

// Update brings a session's notes up to date.
func (k Keeper) Update(ctx context.Context, key session.Key, when When) error {
	if when == Now {
		if err := k.locked(ctx, key, Now, k.Patience); err != nil {
			return err
		}
	}
	// This is asked again after each unlock, since a worker that found the lock taken has left.
	for {
		if due, err := k.IsDue(ctx, key); err != nil || !due {
			return err
		}
		// The short wait outlasts a probe by Running.
		if err := k.locked(ctx, key, IfDue, 5*safefile.LockPoll); errors.Is(err, ErrBusy) {
			return nil
		} else if err != nil && !errors.Is(err, errErased) {
			return err
		}
	}
}

// IsDue reports whether a session has passed the thresholds.
func (k Keeper) IsDue(ctx context.Context, key session.Key) (bool, error) {
	u, err := k.begin(key)
	if err != nil {
		return false, err
	}
	err = u.reading(ctx, u.measure)
	return err == nil && u.isDue(), err
}

func (k Keeper) locked(ctx context.Context, key session.Key, when When, patience time.Duration) (err error) {
	lock := safefile.LockAt(folderOf(k.Env.Home, key).lock())
	waiting := ctx
	if patience > 0 {
		var stop func()
		waiting, stop = context.WithTimeout(ctx, patience)
		defer stop()
	}
	if err := lock.Wait(waiting); ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded) {
		return ErrBusy
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	u, err := k.begin(key)
	if err != nil {
		return err
	}
	return u.run(ctx, when)
}

func (k Keeper) begin(key session.Key) (u *update, err error) {
	u = &update{env: k.Env, key: key}
	if u.settings, err = config.LoadSettings(k.Env); err != nil {
		return nil, err
	}
	// The era is read before anything that an erasure could outdate.
	if u.era, err = safefile.Read(eraPath(k.Env.Home)); err != nil {
		return nil, err
	}
	u.book, err = open(folderOf(k.Env.Home, key).file())
	return u, err
}
