package project

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/terminal"
)

// Lineage says where a branch came from, as far as git's reflog remembers.
type Lineage struct {
	// FormerNames are the names that the branch had before, newest first. A name with control
	// characters is stored without them, so that spelling counts as one too.
	FormerNames []string
	// Parent is the local branch that it was created from, or "".
	Parent  string
	Created time.Time
}

// Lineage returns the history of a branch's name.
func (p Project) Lineage(branch string) Lineage {
	var lineage Lineage
	if !p.IsRepo() || !filepath.IsLocal(branch) {
		return lineage
	}
	if stored := terminal.Plain(branch); stored != branch && stored != "" {
		lineage.FormerNames = []string{stored}
	}
	// A trunk's reflog has thousands of entries, so only those that matter are parsed.
	reflog, _ := os.ReadFile(filepath.Join(p.commonDir, "logs", branchPrefix, branch))
	firstName := branch
	for _, rename := range slices.Backward(bytes.Split(reflog, []byte("\tBranch: renamed "+branchPrefix))[1:]) {
		from, _, _ := bytes.Cut(rename, []byte(" to "))
		if firstName = string(from); firstName != branch {
			lineage.FormerNames = append(lineage.FormerNames, firstName)
		}
	}
	firstLine, _, _ := bytes.Cut(reflog, []byte("\n"))
	creation := reflogEntryOf(string(firstLine))
	start, created := strings.CutPrefix(creation.message, "branch: Created from ")
	if !created {
		return lineage
	}
	lineage.Created = creation.time
	start = strings.TrimPrefix(strings.TrimPrefix(start, branchPrefix), "refs/remotes/")
	if start = strings.TrimPrefix(start, p.remote+"/"); start == "HEAD" {
		start = p.branchLeftFor(firstName, creation)
	}
	if start != firstName && start != branch {
		lineage.Parent = start
	}
	return lineage
}

// NamesOf returns a branch's name and those it had before, or none for no branch.
func (p Project) NamesOf(branch string) []string {
	if branch == "" {
		return nil
	}
	return append([]string{branch}, p.Lineage(branch).FormerNames...)
}

// branchLeftFor returns the branch that was checked out when branch was created.
func (p Project) branchLeftFor(branch string, creation reflogEntry) string {
	created := creation.time
	for _, entry := range readReflog(filepath.Join(p.gitDir, "logs", "HEAD")) {
		// A later checkout is a return to the branch, from anywhere.
		if from, to, ok := entry.checkout(); ok && to == branch && !entry.time.Before(created) && entry.time.Sub(created) < time.Minute {
			return from
		}
	}
	// A new worktree records no checkout, so it came from another that stood at the same commit.
	others, _ := os.ReadDir(filepath.Join(p.commonDir, "worktrees"))
	gitDirs := []string{p.commonDir}
	for _, other := range others {
		gitDirs = append(gitDirs, filepath.Join(p.commonDir, "worktrees", other.Name()))
	}
	for _, gitDir := range gitDirs {
		if name, commit := checkedOutAt(gitDir, created); commit == creation.commit && name != branch && p.BranchTip(name) != "" {
			return name
		}
	}
	return p.DefaultBranch()
}

// checkedOutAt returns the branch and the commit that a worktree had at some time.
func checkedOutAt(gitDir string, at time.Time) (branch, commit string) {
	branch = strings.TrimPrefix(readLine(filepath.Join(gitDir, "HEAD")), "ref: "+branchPrefix)
	for _, entry := range slices.Backward(readReflog(filepath.Join(gitDir, "logs", "HEAD"))) {
		if !entry.time.After(at) {
			return branch, entry.commit
		}
		if from, _, ok := entry.checkout(); ok {
			branch = from
		}
	}
	return branch, ""
}

type reflogEntry struct {
	time            time.Time
	commit, message string
}

func readReflog(path string) (entries []reflogEntry) {
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		entries = append(entries, reflogEntryOf(line))
	}
	return entries
}

// reflogEntryOf reads a line of the form "OLD NEW NAME <MAIL> SECONDS ZONE\tMESSAGE".
func reflogEntryOf(line string) reflogEntry {
	header, message, _ := strings.Cut(strings.TrimRight(line, "\n"), "\t")
	stamp, _, _ := strings.Cut(strings.TrimSpace(header[strings.LastIndex(header, ">")+1:]), " ")
	seconds, _ := strconv.ParseInt(stamp, 10, 64)
	_, commit, _ := strings.Cut(header, " ")
	commit, _, _ = strings.Cut(commit, " ")
	return reflogEntry{time: time.Unix(seconds, 0), commit: commit, message: message}
}

func (e reflogEntry) checkout() (from, to string, ok bool) {
	move, ok := strings.CutPrefix(e.message, "checkout: moving from ")
	if !ok {
		return "", "", false
	}
	return strings.Cut(move, " to ")
}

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
