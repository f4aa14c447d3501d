package e2e_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// gated returns a command that waits for a line on its input before it becomes baton.
func (w *world) gated(args ...string) (cmd *exec.Cmd, open func()) {
	cmd = w.command("baton", args...)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `read go; exec "$@"`, "sh"}, cmd.Args...)
	r, wr := w.pipe()
	cmd.Stdin = r
	return cmd, func() { w.check(wr.Close()) }
}

var namesFullDisk = regexp.MustCompile(`no space|no room|disk|too large`)

// crampedRun runs baton with some bytes left on a small disk, and returns what it said if it failed.
func (w *world) crampedRun(fill func(pid, room int) func(), room int, args ...string) (failure string) {
	w.t.Helper()
	var said strings.Builder
	cmd, open := w.gated(args...)
	cmd.Stderr = &said
	exited, gone := w.launch(cmd)
	defer fill(cmd.Process.Pid, room)()
	defer gone()
	open()
	code := exited()
	if w.t.Logf("with %d bytes left: exit %d, %s", room, code, &said); code == 0 {
		return ""
	} else if code != 1 || !namesFullDisk.MatchString(said.String()) || strings.Contains(said.String(), "damaged") {
		w.t.Errorf("want exit 1 and the cause, got %d:\n%s", code, &said)
	}
	return said.String()
}

func TestAFullDiskAtAnyPointLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	for name, prepare := range jobs() {
		t.Run(name, func(t *testing.T) {
			j := prepare(t)
			putBack, recovers := j.undisturbed()
			done, err := os.Stat(j.home.Database())
			j.check(err)
			fill := j.diskOf(string(j.home), 8*int(done.Size())+4<<20)
			random, failures := rand.New(rand.NewPCG(12, uint64(len(name)))), 0
			for i := range fullDisksEach {
				putBack()
				// The first leaves nothing, and the others more and more of what the job needs.
				room := max(0, int((float64(i)-random.Float64())/fullDisksEach*1.5*float64(done.Size())))
				if j.crampedRun(fill, room, j.args...) != "" {
					failures++
				}
				recovers("after a full disk")
			}
			if t.Logf("the disk filled in %d of %d runs", failures, fullDisksEach); failures == 0 {
				t.Error("it never filled")
			}
		})
	}
}

func TestWithNoRoomForABackupAStoreIsNotMigrated(t *testing.T) {
	w := thawed(t, "store-8")
	before, err := os.ReadFile(w.home.Database())
	w.check(err)
	fill := w.diskOf(string(w.home), 4<<20)
	text{t, w.crampedRun(fill, len(before)/2, "import")}.has("left at format 8")
	after, err := os.ReadFile(w.home.Database())
	if w.check(err); string(after) != string(before) || len(w.backups()) > 0 {
		t.Errorf("the store was changed, or %q is left", w.backups())
	}
}
