package e2e_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// smallDisk puts a tmpfs on a folder, and returns what fills that. Where none may be
// mounted, fill instead forbids the process to write to any file.
func (w *world) smallDisk(dir string) (fill func(pid int) (free func())) {
	const size = 4 << 20
	files := w.filesUnder(dir)
	w.check(os.MkdirAll(dir, 0o700))
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=4m,mode=700"); err != nil {
		w.t.Logf("a file size limit stands in for a tmpfs: %v", err)
		return func(pid int) func() {
			w.check(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{}, nil))
			return func() {}
		}
	}
	w.t.Cleanup(func() { w.check(unix.Unmount(dir, unix.MNT_DETACH)) })
	for path, content := range files {
		w.write(path, content)
	}
	return func(int) func() {
		ballast := filepath.Join(dir, "ballast")
		if err := os.WriteFile(ballast, make([]byte, size+1), 0o600); !errors.Is(err, unix.ENOSPC) {
			w.t.Fatalf("the disk did not fill: %v", err)
		}
		return func() { w.check(os.Remove(ballast)) }
	}
}

func TestADiskThatFillsAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"baton", "home/.openclaw/workspace"} {
		for _, step := range retirementSteps() {
			t.Run(filepath.Base(folder)+" "+step, func(t *testing.T) {
				r := retiring(t)
				fill := r.smallDisk(r.path(folder))
				check := r.pauseAt(step)
				free := fill(check.Process.Pid)
				check.resume()
				code, said := check.finish()
				if said.lacks("ollama"); code != 1 || !strings.Contains(said.s, "no space") && !strings.Contains(said.s, "disk") && !strings.Contains(said.s, "too large") {
					t.Errorf("want exit 1 and the cause, got %d:\n%s", code, said.s)
				}
				free()
				r.recovers()
			})
		}
	}
}
