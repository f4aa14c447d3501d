package worker

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
)

// Each lock file has a lock in the store, for the other machines of one that is shared. The file is taken first.
const (
	embedLock = "embed"
	closeLock = "close"
)

// hold takes one of the store's locks. Without wait it fails with [store.ErrHeld] if another has it.
func hold(ctx context.Context, s *store.Store, lock string, wait bool) (*store.Store, error) {
	if wait {
		return s.Hold(ctx, lock)
	}
	return s.TryHold(ctx, lock)
}

// openHolding opens the store, with one of its locks held until it is closed.
func openHolding(ctx context.Context, env config.Env, lock string, wait bool) (*store.Store, error) {
	s, err := store.Open(ctx, env)
	if err != nil || !s.Shared() {
		return s, err
	}
	defer s.Close()
	return hold(ctx, s, lock, wait)
}

// leftToHolder turns a lock that another machine has into no error: that one sees to the work.
func leftToHolder(err error) error {
	if errors.Is(err, store.ErrHeld) {
		return nil
	}
	return err
}
