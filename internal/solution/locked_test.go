//go:build unix

package solution_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/baton/baton/internal/solution"
)

// withoutRoot has the rest of a test run as a user whom permissions bind, in a folder that anyone may write to.
func withoutRoot(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.Geteuid() != 0 {
		return
	}
	const nobody = 65534
	if err := errors.Join(os.Chmod(".", 0o777), syscall.Seteuid(nobody)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := syscall.Seteuid(0); err != nil {
			t.Error(err)
		}
	})
}

func TestADocThatCannotBeReadHidesNoOther(t *testing.T) {
	withoutRoot(t)
	if err := errors.Join(os.WriteFile("a.md", []byte("# Locked\n"), 0), os.WriteFile("b.md", []byte("# Cap the kiln\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if l, err := solution.Load(".", nil); !errors.Is(err, os.ErrPermission) || len(l.Docs) != 1 {
		t.Errorf("got %d docs, %v", len(l.Docs), err)
	}
}
