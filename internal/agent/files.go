package agent

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/safefile"
)

// FilesUnder returns the files at any depth below folder whose names have one
// of the endings.
func FilesUnder(folder string, endings ...string) []string {
	var paths []string
	// With the separator, a folder that is a symbolic link is followed.
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && hasEnding(path, endings) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// FilesIn is like [FilesUnder], but stays out of subfolders.
func FilesIn(folder string, endings ...string) []string {
	entries, _ := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		if !entry.IsDir() && hasEnding(entry.Name(), endings) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// PathsIn returns all that a folder holds. It suits a folder of folders, some of which may be links.
func PathsIn(folder string) []string {
	entries, _ := os.ReadDir(folder)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(folder, entry.Name())
	}
	return paths
}

// IsRecent reports whether a file or a folder was written to [Recently].
func IsRecent(path string, now time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && now.Sub(info.ModTime()) < Recently
}

// Installed reports whether an agent's folder exists or its program is on the PATH.
func Installed(folder, program string) bool {
	if safefile.Exists(folder) {
		return true
	}
	_, err := exec.LookPath(program)
	return err == nil
}

func hasEnding(name string, endings []string) bool {
	for _, ending := range endings {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}
