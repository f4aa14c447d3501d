// Package forget erases history for good. [Request.Plan] says what would go and
// changes nothing; [Plan.Do] erases it.
//
// An erasure takes three steps, and [Finish] takes up one that stopped after any:
//
//  1. Its tombstones are stored. From then on no import brings in what they name.
//  2. One transaction takes that out of the tables, and makes again all that rested on it.
//  3. The database's own files are purged, and the files beside the store are cleared.
//
// The second step works from the tombstones alone. The callers of Do and Finish must hold the worker's lock.
package forget

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// ErrPending says that no command shows the text any more, and that the database's files may still hold it.
var ErrPending = errors.New("the erasure is pending: another program is reading the store, so the old text is still in its files")

// patience is how long a new erasure waits for readers, and retryPatience how long a pending one holds up other work.
const (
	patience      = 4 * time.Second
	retryPatience = 100 * time.Millisecond
)

// Pending reports whether an erasure has begun and not ended. It does not open the store.
func Pending(home config.Home) bool { return safefile.Exists(home.Erasing()) }

// Do erases what the plan names. It returns nil only once no file has it.
func (p *Plan) Do(ctx context.Context, s *store.Store, home config.Home) error {
	// The sweep writes the copy of the tombstones anew, from the store.
	if err := errors.Join(Recall(ctx, s, home, true), chores{}.addTo(home)); err != nil {
		return err
	}
	if err := s.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(tx.Condemn(ctx, p.tombstones), tx.Announce(ctx, p.tombstones))
	}); err != nil {
		return err
	}
	return finish(ctx, s, home, patience, asker{here: true})
}

// Finish ends a pending erasure, if there is one.
func Finish(ctx context.Context, s *store.Store, home config.Home) error {
	if _, err := Notice(ctx, s.Reader, home); err != nil || !Pending(home) {
		return err
	}
	return finish(ctx, s, home, retryPatience, asker{})
}

func finish(ctx context.Context, s *store.Store, home config.Home, patience time.Duration, by asker) error {
	erased := false
	err := s.Update(ctx, func(tx *store.Tx) error {
		tombstones, err := tx.Condemned(ctx)
		if erased = len(tombstones) > 0; err != nil || !erased {
			return err
		}
		return erase(ctx, tx, home, tombstones, by)
	})
	if err == nil {
		_, err = Notice(ctx, s.Reader, home)
	}
	if err != nil {
		return fmt.Errorf("forget: %w", err)
	}
	// A hook saves a handoff while it reads the store. So once the purge has outwaited
	// every earlier reader, no file with the old text can appear after the sweep.
	flushed, err := s.Purge(ctx, patience)
	if err == nil && (flushed || erased) {
		err = sweep(ctx, s, home)
	}
	switch {
	case err != nil:
		return fmt.Errorf("forget: %w", err)
	case !flushed:
		return ErrPending
	}
	return safefile.Remove(home.Erasing())
}
