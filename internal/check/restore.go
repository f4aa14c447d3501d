package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// Restore puts a backup in the place of the store, erases from it what has been forgotten since, and
// catches up with the transcripts. It returns the path that the store as it was has moved to, if there was one.
func (r Repairer) Restore(ctx context.Context, backup string) (kept string, err error) {
	home := r.Env.Home
	if r.Env.DatabaseURL() != "" {
		return "", store.ErrOnServer
	}
	if err := vetBackup(ctx, backup); err != nil {
		return "", err
	}
	// A store that cannot be read has left its tombstones in their file.
	if s, err := store.OpenReadOnly(ctx, r.Env); err == nil {
		_ = errors.Join(forget.SaveCopy(ctx, s.Reader, home, false), s.Close())
	}
	tombstones, err := forget.ReadCopy(home)
	if err != nil {
		return "", fmt.Errorf("%s: %w", home.Forgotten(), err)
	}
	kept = store.KeptAs(home, "before-restore")
	if err := store.Replace(ctx, home, kept, func(path string) error {
		// A copy of a home has its last changes in the log.
		if err := errors.Join(copyFile(backup, path), copyFile(backup+"-wal", path+"-wal")); err != nil {
			return err
		}
		return change(ctx, path, func(s *store.Store) error { return r.prepare(ctx, s, tombstones) })
	}); err != nil {
		if damage, ok := errors.AsType[store.Damage](err); ok {
			err = fmt.Errorf("%s is damaged (%s), so nothing was restored", backup, damage.What)
		}
		return "", err
	}
	if !safefile.Exists(kept) {
		kept = ""
	}
	if err := os.RemoveAll(home.Handoffs()); err != nil {
		return kept, err
	}
	return kept, (&repair{Repairer: r, reread: true}).mendAll(ctx, nil)
}

func vetBackup(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_ = file.Close() // nothing was read
	switch format := store.FormatOf(ctx, path); {
	case format < 1:
		return fmt.Errorf("%s is no backup of baton's, or is damaged; an export is read with: baton import", path)
	case format > store.Version:
		return fmt.Errorf("%s is of format %d, and this baton knows up to %d; upgrade baton", path, format, store.Version)
	}
	return nil
}

// prepare makes the copy of a backup fit to be the store, before any hook can read it.
func (r Repairer) prepare(ctx context.Context, s *store.Store, tombstones forget.Copy) error {
	if err := s.VerifyFully(ctx); err != nil {
		return err
	}
	// The home's own files were cleared at the time, and clearing them again would take this very copy.
	scratch := config.Home(filepath.Join(r.Env.Home.Backups(), "restoring"))
	err := s.Update(ctx, func(tx *store.Tx) error {
		return errors.Join(tombstones.Reinstate(ctx, tx, scratch, true), replica.Restart(ctx, tx))
	})
	if err == nil {
		err = forget.Finish(ctx, s, scratch)
	}
	return errors.Join(err, os.RemoveAll(string(scratch)))
}

// copyFile does nothing if there is no such file.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	target, err := safefile.Open(to, os.O_WRONLY)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
