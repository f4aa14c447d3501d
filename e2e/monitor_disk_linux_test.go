package e2e_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// diskOf puts a tmpfs of some size on a folder, and returns what fills that but for some room.
// Where none may be mounted, fill instead forbids the process to write past that room in any file.
func (w *world) diskOf(dir string, size int) (fill func(pid, room int) (free func())) {
	files := w.filesUnder(dir)
	w.check(os.MkdirAll(dir, 0o700))
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%d,mode=700", size)); err != nil {
		w.t.Logf("a file size limit stands in for a tmpfs: %v", err)
		return func(pid, room int) func() {
			w.check(unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(room), Max: uint64(room)}, nil))
			return func() {}
		}
	}
	w.t.Cleanup(func() { w.check(unix.Unmount(dir, unix.MNT_DETACH)) })
	for path, content := range files {
		w.write(path, content)
	}
	return func(_, room int) func() {
		ballast := filepath.Join(dir, "ballast")
		if err := os.WriteFile(ballast, make([]byte, size+1), 0o600); !errors.Is(err, unix.ENOSPC) {
			w.t.Fatalf("the disk did not fill: %v", err)
		}
		info, err := os.Stat(ballast)
		w.check(err)
		w.check(os.Truncate(ballast, max(0, info.Size()-int64(room))))
		return func() { w.check(os.Remove(ballast)) }
	}
}

func TestADiskThatFillsAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"baton", "home/.openclaw/workspace"} {
		for _, step := range retirementSteps() {
			t.Run(filepath.Base(folder)+" "+step, func(t *testing.T) {
				r := retiring(t)
				fill := r.diskOf(r.path(folder), 4<<20)
				check := r.pauseAt(step)
				free := fill(check.Process.Pid, 0)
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
