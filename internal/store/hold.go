package store

import (
	"context"
	"errors"
	"time"
)

// IntakeLock goes with the worker's lock file. Its holder alone reads transcripts, applies what sync brings, and erases.
const IntakeLock = "intake"

// ErrHeld is returned by [Store.TryHold] for a lock that another has.
var ErrHeld = errors.New("another process is at it")

// TryHold takes the lock with a name, among all the machines that share the store. It returns a store that
// holds the lock until it is closed, and that cannot write once the lock is lost.
//
// It adds to a lock file, and does not replace one: on SQLite it locks nothing, and lasts only as long as s.
func (s *Store) TryHold(ctx context.Context, name string) (*Store, error) {
	e, err := s.engine.hold(ctx, name)
	if err != nil {
		return nil, s.explain(err)
	}
	held := *s
	held.engine = e
	return &held, nil
}

// Hold is like [Store.TryHold], but waits for the lock. Meanwhile it keeps no connection.
func (s *Store) Hold(ctx context.Context, name string) (*Store, error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if held, err := s.TryHold(ctx, name); !errors.Is(err, ErrHeld) {
			return held, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}
