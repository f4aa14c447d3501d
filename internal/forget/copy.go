package forget

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// The tombstones are kept in a file too, so that neither damage to the store nor an older backup brings anything back.

// SaveCopy writes the tombstones to that file, if there are any. Unless anew is set, it does nothing if there is one.
func SaveCopy(ctx context.Context, r store.Reader, home config.Home, anew bool) error {
	if !anew && safefile.Exists(home.Forgotten()) {
		return nil
	}
	forgettings, err := r.Forgettings(ctx)
	if err != nil || len(forgettings) == 0 {
		return err
	}
	data, _ := json.Marshal(forgettings) // our own types always encode
	return safefile.WriteDurably(home.Forgotten(), data, safefile.FileMode)
}

// Copy is the tombstones as the file has them.
type Copy []store.Forgetting

// ErrBadCopy is returned for a file that holds something else.
var ErrBadCopy = errors.New("it cannot be read")

// ReadCopy reads the file, which need not exist.
func ReadCopy(home config.Home) (c Copy, err error) {
	data, err := os.ReadFile(home.Forgotten()) // it may be larger than any file of the user's
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && (json.Unmarshal(data, &c) != nil || slices.ContainsFunc(c, store.Forgetting.IsDamaged)) {
		return nil, ErrBadCopy
	}
	return c, err
}

// Lacking returns those that a store lacks, or has from an earlier erasure. It returns none if all
// of those are a memory's words, which a person lifts by remembering them again.
func (c Copy) Lacking(ctx context.Context, r store.Reader) (Copy, error) {
	stored, err := r.Forgettings(ctx)
	known := map[store.Tombstone]store.Forgetting{}
	for _, f := range stored {
		known[store.Tombstone{Kind: f.Kind, Mark: string(f.Mark)}] = f
	}
	lacking := slices.DeleteFunc(slices.Clone(c), func(f store.Forgetting) bool {
		own, has := known[store.Tombstone{Kind: f.Kind, Mark: string(f.Mark)}]
		return has && !own.Time.Before(f.Time)
	})
	if !slices.ContainsFunc(lacking, func(f store.Forgetting) bool { return f.Kind != store.OfWords }) {
		return nil, err
	}
	return lacking, err
}

// Reinstate stores the tombstones that a store lacks. With erase it begins to erase what they name, which [Finish] ends.
func (c Copy) Reinstate(ctx context.Context, tx *store.Tx, home config.Home, erase bool) error {
	lacking, err := c.Lacking(ctx, tx.Reader)
	for i := 0; i < len(lacking) && err == nil; i++ {
		err = tx.Reinstate(ctx, lacking[i], erase)
	}
	if err != nil {
		return err
	}
	// A backup may also have been made in the middle of an erasure.
	if condemned, err := tx.Condemned(ctx); err != nil || len(condemned) == 0 {
		return err
	}
	return chores{}.addTo(home)
}

// Recall gives a store the tombstones that only the file has, as when it was deleted or an old copy was put in its place.
// Unless thorough is set, it looks only if the store has none. It is not for a shared store, whose tombstones are many homes'.
func Recall(ctx context.Context, s *store.Store, home config.Home, thorough bool) error {
	if s.Shared() || !safefile.Exists(home.Forgotten()) {
		return nil
	}
	if has, err := s.HasTombstones(ctx); err != nil || has && !thorough {
		return err
	}
	c, err := ReadCopy(home)
	if errors.Is(err, ErrBadCopy) {
		return nil // baton check finds that, and capture goes on
	} else if err != nil {
		return err
	}
	return s.Update(ctx, func(tx *store.Tx) error {
		// An erasure would take the backups, which whoever has lost a store may want.
		erase, err := tx.HasContent(ctx)
		return errors.Join(err, c.Reinstate(ctx, tx, home, erase))
	})
}
