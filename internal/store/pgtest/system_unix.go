//go:build unix

package pgtest

import (
	"os"
	"syscall"
)

// PostgreSQL refuses to run as root.
const nobody = 65534

func handOver(folder string) error {
	if os.Getuid() != 0 {
		return nil
	}
	return os.Chown(folder, nobody, nobody)
}

func unprivileged() *syscall.SysProcAttr {
	if os.Getuid() != 0 {
		return nil
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}

// apart keeps a process from the interrupt that ends the tests.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// scratch returns memory if the system has a roomy folder there, since a database is hundreds of files.
func scratch() string {
	const memory, enough = "/dev/shm", 1 << 30
	var fs syscall.Statfs_t
	if syscall.Statfs(memory, &fs) == nil && float64(fs.Bavail)*float64(fs.Bsize) > enough {
		return memory
	}
	return os.TempDir()
}
