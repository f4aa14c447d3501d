package safefile_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/safefile"
)

func TestALockKeepsOthersOutUntilItsWorkIsDone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "lock")
	if safefile.IsLocked(path) || safefile.Exists(path) {
		t.Error("a look at a lock that was never taken found it held, or made its file")
	}
	failure := errors.New("the work failed")
	err := safefile.Locked(t.Context(), path, func() error {
		if taken, err := safefile.LockAt(path).Try(); taken || err != nil || !safefile.IsLocked(path) {
			t.Errorf("while it is held, Try gives %v, %v", taken, err)
		}
		impatient, stop := context.WithTimeout(t.Context(), safefile.LockPoll)
		defer stop()
		if err := safefile.LockAt(path).Wait(impatient); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("while it is held, Wait gives %v", err)
		}
		return failure
	})
	if !errors.Is(err, failure) || safefile.IsLocked(path) {
		t.Errorf("afterwards the error is %v, and held is %v", err, safefile.IsLocked(path))
	}
}
