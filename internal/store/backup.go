package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// ErrOnServer is returned for what is done to a file, where the store is not one.
var ErrOnServer = errors.New("the store is on PostgreSQL; back it up with pg_dump and restore it with pg_restore, or use baton export --all")

// OpenPatiently is like [OpenReadOnly], for a long read that a person has asked for: it waits for the store, and migrates it first if need be.
func OpenPatiently(ctx context.Context, env config.Env) (*Store, error) {
	s, err := openReadOnly(ctx, env, 10*time.Second)
	if errors.Is(err, ErrOutdated) {
		return Open(ctx, env)
	}
	return s, err
}

// createAt creates a store of some format in an empty file.
func createAt(ctx context.Context, path string, version int) (*Store, error) {
	s, err := connect(path, "_txlock=immediate&_pragma=secure_delete(on)")
	if err != nil {
		return nil, err
	}
	if err := s.migrateTo(ctx, version); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Backup writes the store, as it is at one instant, to a file that is a store itself. Writers do not wait for it.
// A file at path is replaced only once the copy is whole, and has been read back.
func (s *Store) Backup(ctx context.Context, path string) error {
	if s.Shared() {
		return ErrOnServer
	}
	return safefile.Build(path, func(temp string) error {
		if err := s.checkRoom(ctx, filepath.Dir(temp), "for a backup"); err != nil {
			return err
		}
		if _, err := s.db.ExecContext(ctx, "VACUUM INTO ?", temp); err != nil {
			return diagnosed(err)
		}
		copied, err := connect(temp, "")
		if err != nil {
			return err
		}
		if err = copied.engine.verify(ctx, copied.Reader); err == nil {
			_, err = copied.db.ExecContext(ctx, "PRAGMA journal_mode = WAL") // as any store has it
		}
		if err = errors.Join(err, copied.Close()); err != nil {
			return err
		}
		return safefile.Remove(path + "-wal") // that of an earlier backup must not be played into this one
	})
}

// checkRoom refuses to begin a copy that would only fill the disk for everybody.
func (r Reader) checkRoom(ctx context.Context, folder, purpose string) error {
	needed, err := r.usedBytes(ctx)
	if room, unknown := safefile.Room(folder); err == nil && unknown == nil && room < needed {
		return fmt.Errorf("there is no room %s: the disk of %s has %.1f MB free, and that takes %.1f MB", purpose, folder, float64(room)/1e6, float64(needed)/1e6)
	}
	return err
}

// upgradePrefix starts the name of the copy that is made before a migration.
const upgradePrefix = "format-"

// backUpFormat keeps a copy of a home's store that is about to be migrated, in place of any earlier one.
// The caller holds the write lock, so that nothing is written between the two.
func (s *Store) backUpFormat(ctx context.Context, version int) error {
	home := config.Home(filepath.Dir(s.path))
	if version == 0 || s.Shared() || filepath.Clean(s.path) != home.Database() {
		return nil
	}
	name := fmt.Sprintf("%s%d.db", upgradePrefix, version)
	if err := s.Backup(ctx, filepath.Join(home.Backups(), name)); err != nil {
		return fmt.Errorf("it is left at format %d, since it is backed up before an upgrade: %w", version, err)
	}
	return removeBackups(home, func(old fs.FileInfo) bool { return strings.HasPrefix(old.Name(), upgradePrefix) && old.Name() != name })
}

// BackupDays is how long the copies that baton makes by itself are kept.
const BackupDays = 30

// RemoveOldBackups deletes those copies once they are that old.
func RemoveOldBackups(home config.Home, now time.Time) error {
	return removeBackups(home, func(old fs.FileInfo) bool { return now.Sub(old.ModTime()) > BackupDays*24*time.Hour })
}

func removeBackups(home config.Home, unwanted func(fs.FileInfo) bool) error {
	entries, err := os.ReadDir(home.Backups())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && unwanted(info) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(home.Backups(), entry.Name())))
		}
	}
	return err
}

// KeptAs returns the path for a copy that baton makes now, and keeps for [BackupDays].
func KeptAs(home config.Home, why string) string {
	return filepath.Join(home.Backups(), why+time.Now().Format("-20060102-150405.000")+".db")
}

// FormatOf returns the format of a file that is a store of baton's, and 0 for any other. It does not change it.
func FormatOf(ctx context.Context, path string) int {
	s, err := connect(path, "mode=ro&immutable=1")
	if err != nil {
		return 0
	}
	defer s.Close()
	format, _ := one(ctx, s.Reader, scanValue[int], // one that cannot be read is none
		"SELECT user_version FROM pragma_user_version WHERE (SELECT count(*) FROM sqlite_schema WHERE name IN ('blocks', 'digests', 'snapshots')) = 3")
	return format
}
