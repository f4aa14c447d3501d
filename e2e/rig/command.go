//go:build unix

package rig

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// patience bounds every wait. It is there to report a hang, not to time anything.
const patience = 90 * time.Second

// Output is what a finished program left.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs a program in Repo and returns its standard output. It must succeed.
func (w *World) Run(program string, args ...string) string {
	w.t.Helper()
	out := w.Try(program, args...)
	if out.ExitCode != 0 {
		w.t.Fatalf("%s %q: exit %d\n%s%s", program, args, out.ExitCode, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

// Try is Run for a program that may exit with an error.
func (w *World) Try(program string, args ...string) Output {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := w.Command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if ctx.Err() != nil {
		w.t.Fatalf("%s %q: still running after %v\n%s%s", program, args, patience, &stdout, &stderr)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		w.check(err)
	}
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

// Command prepares a program from Bin, or at an absolute path, to run in Repo
// with the World's environment. Ending ctx kills its whole process group.
func (w *World) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(w.Bin, program)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = w.Repo
	cmd.Env = slices.Clone(w.env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second // a detached child can hold the pipes open
	return cmd
}

// Await polls until done reports true, and fails the test if it never does.
func (w *World) Await(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited %v for %s", patience, what)
		}
	}
}
