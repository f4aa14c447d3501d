package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// These put another file in the place of the store.

// salvage moves a damaged file aside, and leaves a store of all the rows that it still has.
func (rp *repair) salvage(ctx context.Context, p Problem) error {
	home := rp.Env.Home
	tombstones, err := forget.ReadCopy(home)
	if err != nil && !errors.Is(err, forget.ErrBadCopy) {
		return err
	}
	var got store.Salvaged
	kept := store.KeptAs(home, "damaged")
	if err := store.Replace(ctx, home, kept, func(path string) (err error) {
		if got, err = store.Salvage(ctx, home.Database(), path); err != nil {
			return err
		}
		return change(ctx, path, func(s *store.Store) error {
			return s.Update(ctx, func(tx *store.Tx) error {
				return errors.Join(tombstones.Reinstate(ctx, tx, home, false), replica.Restart(ctx, tx), tx.ReapplyAll(ctx))
			})
		})
	}); err != nil {
		return fmt.Errorf("salvage %s: %w", home.Database(), err)
	}
	rp.done.Kept, rp.reread = kept, true
	rp.note(p, outcome{text: "every row that could be read is in a new file"})
	if slices.Contains(got.Torn, "transcripts") {
		rp.missedSince = time.Unix(0, 0)
	}
	for _, table := range got.Torn {
		rp.noteTorn(table, got.Missing[table])
	}
	return nil
}

// noteTorn names a loss that no later round can, since nothing else in the store tells of those rows.
func (rp *repair) noteTorn(table string, missing []string) {
	nouns := map[string]string{
		"memories": "memories and proposals", "strikes": "struck lines", "memos": "advisers' memos", "consultations": "live consultations",
		"checkouts": "aliases of projects", "reviews": "marks as reviewed", "compressions": "write-ups by a model", "remnants": "accounts of expired sessions",
		"injections": "records of what sessions were given", "reports": "reports of other devices", "log": "earlier entries of the log",
		"members": "members of the hub", "sessions": "sessions whose transcripts are gone",
	}
	if nouns[table] == "" {
		return
	}
	lost := nouns[table] + " may be missing"
	if len(missing) > 0 && table != "sessions" {
		lost = "these " + nouns[table] + " are missing: " + strings.Join(missing, ", ")
	}
	rp.note(Problem{Part: Database, Ref: "table " + table, What: "not all of it could be read"}, outcome{lost, true})
}

func change(ctx context.Context, path string, work func(*store.Store) error) error {
	s, err := store.OpenFile(ctx, path)
	if err != nil {
		return err
	}
	return errors.Join(work(s), s.Close())
}

// Restore puts a backup in the place of the store, erases from it what has been forgotten since, and
// catches up with the transcripts. It returns the path that the store as it was has moved to, if there was one.
func (r Repairer) Restore(ctx context.Context, backup string) (kept string, err error) {
	home := r.Env.Home
	if r.Env.DatabaseURL() != "" {
		return "", store.ErrOnServer
	}
	source, err := os.Open(backup)
	if err != nil {
		return "", err
	}
	defer source.Close()
	if !store.IsFile(ctx, backup) {
		return "", fmt.Errorf("%s is no backup of baton's, or is damaged; an export is read with: baton import", backup)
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
		if err := copyTo(path, source); err != nil {
			return err
		}
		return change(ctx, path, func(s *store.Store) error { return r.prepare(ctx, s, tombstones) })
	}); err != nil {
		if damage, ok := errors.AsType[store.Damage](err); ok {
			err = fmt.Errorf("%s is damaged (%s), so nothing was restored", backup, damage.What)
		}
		return "", err
	}
	if _, none := os.Stat(kept); none != nil {
		kept = ""
	}
	if err := os.RemoveAll(home.Handoffs()); err != nil {
		return kept, err
	}
	return kept, (&repair{Repairer: r, reread: true}).mendAll(ctx, nil)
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

func copyTo(path string, source io.Reader) error {
	target, err := safefile.Open(path, os.O_WRONLY)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
