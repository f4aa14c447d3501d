//go:build unix

package model

import (
	"os/exec"
	"syscall"
)

// EndWithChildren makes a time-out end the program behind a launcher too, which would go on spending.
func EndWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
