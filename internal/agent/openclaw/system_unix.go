//go:build unix

package openclaw

import (
	"errors"
	"syscall"
)

const errRefused = syscall.ECONNREFUSED

func isAlive(pid int) bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }
