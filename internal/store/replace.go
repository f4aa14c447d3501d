package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// Replace has fill write a new store, and puts that in the place of a home's. The old
// one, if there is any, moves to aside. The caller holds the worker's lock, and not the store open.
func Replace(ctx context.Context, home config.Home, aside string, fill func(path string) error) error {
	live := home.Database()
	if err := vacate(ctx, live); err != nil {
		return err
	}
	return safefile.Build(live, func(temp string) error {
		if err := fill(temp); err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(aside), safefile.FolderMode); err != nil {
			return err
		}
		// With a second name for it, there is no instant without a store.
		err := os.Link(live, aside)
		if err != nil {
			err = os.Rename(live, aside)
		}
		if err == nil {
			err = os.Chtimes(aside, time.Now(), time.Now())
		}
		// The old log must not be played into the new file.
		if info, none := os.Stat(live + "-wal"); none == nil && info.Size() > 0 && err == nil {
			err = os.Rename(live+"-wal", aside+"-wal")
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return errors.Join(safefile.Remove(live+"-wal"), safefile.Remove(live+"-shm"))
	})
}

// vacate moves whatever of the log it can into the file at path. It fails if another program
// keeps the file open, since that would go on writing to it once it has been put aside.
func vacate(ctx context.Context, path string) error {
	s, err := connect(path, fmt.Sprintf("mode=rw&_pragma=busy_timeout(%d)&_pragma=locking_mode(exclusive)", shrinkPatience.Milliseconds()))
	if err != nil {
		return err
	}
	defer s.Close()
	// Any other failure is that of a file which is missing or damaged.
	if _, err := s.db.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)"); isBusy(err) {
		return errors.New("another program has the store open, such as a hub or a sync; stop it, and try again")
	}
	return nil
}
