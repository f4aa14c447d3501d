package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Signals returns when a branch met the outside, as far as the reflogs remember: when it was pushed, and when anything
// was merged or pulled into it. A fetch is no signal: editors make them unasked. It reports false if there is no reflog that it can read.
func (p Project) Signals(branch string) (times []time.Time, known bool) {
	if !p.IsRepo() || !filepath.IsLocal(branch) {
		return nil, false
	}
	own := filepath.Join(p.commonDir, "logs", branchPrefix, branch)
	for _, entry := range readReflog(own) {
		if strings.HasPrefix(entry.message, "merge ") || strings.HasPrefix(entry.message, "pull") || strings.HasPrefix(entry.message, "commit (merge)") {
			times = append(times, entry.time)
		}
	}
	folder := filepath.Join(p.commonDir, "logs", "refs", "remotes")
	// The branch may be pushed to a fork, and not to the remote that names the project.
	remotes, _ := os.ReadDir(folder)
	for _, remote := range remotes {
		for _, entry := range readReflog(filepath.Join(folder, remote.Name(), branch)) {
			if entry.message == "update by push" {
				times = append(times, entry.time)
			}
		}
	}
	_, err := os.Stat(own)
	return times, err == nil
}

// CopyReflogs gives a mirror of the repository its branches' histories, from which handoffs are told too.
func (p Project) CopyReflogs(mirror Project) error {
	from, to := filepath.Join(p.commonDir, "logs", "refs"), filepath.Join(mirror.commonDir, "logs", "refs")
	if _, err := os.Stat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return errors.Join(os.RemoveAll(to), os.CopyFS(to, os.DirFS(from)))
}
