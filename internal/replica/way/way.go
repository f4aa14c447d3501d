// Package way carries a replica's parcels, and encrypts them: with TLS 1.3 to a
// peer, directly or inside ssh, and with age into a folder. [Syncer.All] syncs by
// every way that a device knows, and [Listen] and [Answer] are the other end.
package way

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/safefile"
)

// Syncer syncs one replica.
type Syncer struct {
	*replica.Replica
	Home config.Home
	// Attended is set if a person is there to answer ssh.
	Attended bool
	// OnlyNews passes over a way by which all that is here has been sent.
	OnlyNews bool
}

// All syncs by some ways, and goes on when one fails. What one brings is passed on by the others.
func (s Syncer) All(ctx context.Context, ways []replica.Way) error {
	lock := safefile.LockAt(filepath.Join(s.Home.Sync(), "lock"))
	if err := lock.Wait(ctx); err != nil {
		return fmt.Errorf("wait for another sync: %w", err)
	}
	defer lock.Close()
	if err := s.Standing(ctx); err != nil {
		return err
	}
	// Otherwise a folder is read before anything is published, so that an erasure in it comes first.
	if s.OnlyNews {
		if err := s.Settle(ctx); err != nil {
			return err
		}
	}
	failures := make([]error, len(ways))
	for pass := range 2 {
		for i, w := range ways {
			if failures[i] == nil {
				failures[i] = s.one(ctx, w, s.OnlyNews || pass > 0)
			}
		}
	}
	return errors.Join(failures...)
}

func (s Syncer) one(ctx context.Context, w replica.Way, onlyNews bool) error {
	revision, revisionErr := s.Revision(ctx)
	last, err := replica.WayStatusOf(ctx, s.Store.Reader, w)
	if err = errors.Join(revisionErr, err); err != nil || onlyNews && last.Revision == revision {
		return err
	}
	if w.Folder != "" {
		err = syncFolder(ctx, s.Replica, w.Folder)
	} else {
		err = s.call(ctx, w)
	}
	if err = errors.Join(err, s.Tried(context.WithoutCancel(ctx), w, err)); err != nil {
		return fmt.Errorf("%s: %w", w, err)
	}
	return nil
}
