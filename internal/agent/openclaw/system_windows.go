package openclaw

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// errRefused is WSAECONNREFUSED.
const errRefused = syscall.Errno(10061)

func isAlive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err == nil {
		_ = process.Release() // it was only a probe
	}
	return err == nil || errors.Is(err, fs.ErrPermission)
}
