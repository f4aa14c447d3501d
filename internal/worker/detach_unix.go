//go:build unix

package worker

import (
	"os"
	"syscall"
)

// startDetached starts a process that outlives this one and holds none of its
// pipes: the agent would wait for those to close. It goes around os/exec, whose
// first use forks once more to test the kernel.
func startDetached(program string, args, environment []string, dir string) error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	_, err = syscall.ForkExec(program, append([]string{program}, args...), &syscall.ProcAttr{
		Dir: dir, Env: environment, Files: []uintptr{null.Fd(), null.Fd(), null.Fd()},
		Sys: &syscall.SysProcAttr{Setsid: true},
	})
	return err
}
