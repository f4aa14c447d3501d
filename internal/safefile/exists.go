package safefile

import "os"

// Exists reports whether path leads to a file or a folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
