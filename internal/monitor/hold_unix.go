//go:build unix

package monitor

import (
	"os"
	"syscall"
)

// tryHold takes a lock that a program which is given the file keeps, if this one is killed.
func tryHold(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func release(file *os.File) {
	// Closing frees the lock too, unless the program has left a child behind.
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
	_ = file.Close()
}
