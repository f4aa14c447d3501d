//go:build unix

package rig

import (
	"os"
	"path/filepath"
	"strings"
)

// hasWorker reports whether a worker of baton's is running in one of the World's folders. Without /proc it finds none.
func (w *World) hasWorker() bool {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		// Neither can be read of a process that has ended.
		if dir, _ := os.Readlink(filepath.Join(process, "cwd")); strings.HasPrefix(dir, w.root+"/") {
			if call, _ := os.ReadFile(filepath.Join(process, "cmdline")); strings.HasSuffix(string(call), "\x00worker\x00") {
				return true
			}
		}
	}
	return false
}
