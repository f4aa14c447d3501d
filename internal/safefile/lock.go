package safefile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// LockPoll is how often whoever waits for a lock tries it.
const LockPoll = 10 * time.Millisecond

// Lock is the lock of a file. The system releases it when its process dies, and the file stays.
type Lock struct{ file *flock.Flock }

// LockAt returns a lock that is not taken yet.
func LockAt(path string) Lock { return Lock{flock.New(path, flock.SetPermissions(FileMode))} }

// Try takes the lock if it is free.
func (l Lock) Try() (taken bool, err error) { return l.file.TryLock() }

// Wait takes the lock once it is free, or returns the error of ctx. It makes the file's folder if need be.
func (l Lock) Wait(ctx context.Context) error {
	err := os.MkdirAll(filepath.Dir(l.Path()), FolderMode)
	if err == nil {
		_, err = l.file.TryLockContext(ctx, LockPoll)
	}
	return err
}

// Path returns that of the file.
func (l Lock) Path() string { return l.file.Path() }

// Close releases the lock, if it is taken.
func (l Lock) Close() error { return l.file.Close() }

// Locked runs work with the lock of a file.
func Locked(ctx context.Context, path string, work func() error) (err error) {
	lock := LockAt(path)
	if err := lock.Wait(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	return work()
}

// IsLocked reports whether someone has the lock of a file. It creates nothing.
func IsLocked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	_ = probe.Close() // nothing was done under it
	return err == nil && !free
}
