//go:build unix

package safefile

import "golang.org/x/sys/unix"

// Room returns how many more bytes the user may write to the disk that has a folder.
func Room(folder string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(folder, &disk)
	return int64(uint64(disk.Bsize) * disk.Bavail), err
}
