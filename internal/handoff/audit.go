package handoff

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

// audit finds out from git what has become of a piece of work.
type audit struct {
	repository
	work          session.Work
	branch, trunk string
	// tip is "" when the branch is gone, and pushed when the remote has none.
	tip, pushed string
	trunkTips   []string

	found findings
}

func (a *audit) run(ctx context.Context, files []string) (findings, error) {
	var hashes []string
	for _, c := range a.work.Commits {
		if c.Hash != "" {
			hashes = append(hashes, c.Hash)
		}
	}
	own := a.lookUp(ctx, append(slices.Clone(hashes), a.work.Head))
	var last project.Commit
	if len(hashes) > 0 {
		last = a.fate(ctx, hashes[len(hashes)-1], own)
	}
	if a.tip == "" && a.project.Head() != "" {
		a.note("%s", goneNote(a.branch))
	}
	if a.tip != "" && a.tip != a.work.Head {
		a.commitsSince(ctx, own, last)
	}
	if last.Hash != "" {
		a.checkMerged(ctx, last)
	}
	a.checkFiles(ctx, files)
	return a.found, a.failure(ctx)
}

func goneNote(branch string) string { return "The branch " + short(branch) + " no longer exists here." }

func (a *audit) note(format string, args ...any) {
	a.found.Notes = append(a.found.Notes, ingest.Clean(fmt.Sprintf(format, args...)))
}

// fate says what became of the work's last commit, and returns the commit that now stands for it.
func (a *audit) fate(ctx context.Context, hash string, own []project.Commit) project.Commit {
	i := slices.IndexFunc(own, func(c project.Commit) bool { return strings.HasPrefix(c.Hash, hash) })
	if i < 0 {
		a.note("Commit %s is not in this clone, so git cannot tell what became of it.", hash)
		return project.Commit{}
	}
	was := own[i]
	if a.tip == "" {
		return was
	}
	if a.contains(ctx, a.tip, was.Hash) {
		if last := a.work.Commits[len(a.work.Commits)-1]; !last.Pushed && a.pushed != "" && a.contains(ctx, a.pushed, was.Hash) {
			a.note("Commit %s has since been pushed.", hash)
		}
		return was
	}
	candidates := a.log(ctx, a.tip, "--not", was.Hash)
	// Amending and rebasing keep the time at which a commit was authored.
	for _, rule := range []struct {
		verb  string
		match func(project.Commit) bool
	}{
		{"amended, and is now", func(c project.Commit) bool {
			return c.Authored.Equal(was.Authored) && slices.Equal(c.Parents, was.Parents)
		}},
		{"squashed into", func(c project.Commit) bool {
			return c.Tree == was.Tree && c.Subject != was.Subject || c.Quotes(was)
		}},
		{"rebased, and is now", func(c project.Commit) bool { return c.IsRebased(was) }},
		{"rewritten, and is now", func(c project.Commit) bool { return c.Subject == was.Subject }},
	} {
		if i := slices.IndexFunc(candidates, rule.match); i >= 0 {
			a.note("Commit %s has since been %s %s.", hash, rule.verb, nameOf(candidates[i]))
			return candidates[i]
		}
	}
	a.note("Commit %s is no longer on this branch, and git cannot tell whether its changes are.", hash)
	return was
}

// commitsSince notes the commits that came after the work.
func (a *audit) commitsSince(ctx context.Context, own []project.Commit, last project.Commit) {
	args := []string{a.tip}
	if len(own) == 0 {
		args = append(args, "--since=@"+strconv.FormatInt(a.work.Ended.Unix()+1, 10))
	}
	args = append(args, "--not")
	for _, c := range append(slices.Clone(own), last) {
		if c.Hash != "" {
			args = append(args, c.Hash)
		}
	}
	since := slices.DeleteFunc(a.log(ctx, args...), func(c project.Commit) bool {
		return slices.ContainsFunc(a.work.Commits, func(made session.Commit) bool { return made.Subject == c.Subject })
	})
	switch n := len(since); n {
	case 0:
	case 1:
		a.note("Since then, 1 commit: %s.", nameOf(since[0]))
	case mostCommits:
		a.note("Since then, %d commits or more, the latest %s.", n, nameOf(since[0]))
	default:
		a.note("Since then, %d commits, the latest %s.", n, nameOf(since[0]))
	}
}

func (a *audit) checkMerged(ctx context.Context, last project.Commit) {
	for _, trunk := range a.trunkTips {
		if a.contains(ctx, trunk, last.Hash) {
			a.found.Merged = true
			a.note("This work has since been merged into %s.", short(a.trunk))
			a.checkReverted(ctx, trunk, last)
			return
		}
		if c, ok := a.squashedInto(ctx, trunk, last); ok {
			a.found.Merged = true
			a.note("This work has since been squashed or rebased into %s, as %s.", short(a.trunk), nameOf(c))
			a.checkReverted(ctx, trunk, c)
			return
		}
	}
}

const revertedNote = "It was then reverted"

// checkReverted notes a revert of the commit that landed on the trunk, or of the merge that
// brought it in, unless that was reverted in its turn. It goes by the line that git revert writes.
func (a *audit) checkReverted(ctx context.Context, trunk string, landed project.Commit) {
	const reverts = "This reverts commit "
	undoing := a.log(ctx, "--grep="+reverts, trunk, "--not", landed.Hash)
	if len(undoing) == 0 {
		return
	}
	targets := []project.Commit{landed}
	for _, merge := range a.log(ctx, "--merges", trunk, "--not", landed.Hash) {
		if slices.Index(merge.Parents, landed.Hash) > 0 {
			targets = append(targets, merge)
		}
	}
	undone := false
	for _, c := range slices.Backward(undoing) {
		if slices.ContainsFunc(targets, func(target project.Commit) bool { return strings.Contains(c.Body, reverts+target.Hash) }) {
			targets, undone = []project.Commit{c}, !undone
		}
	}
	if undone {
		a.note(revertedNote+" by %s.", nameOf(targets[0]))
	}
}

// squashedInto looks for a commit on the trunk that left the branch's files as
// the branch has them, or that quotes the subject of its last commit.
func (a *audit) squashedInto(ctx context.Context, trunk string, last project.Commit) (project.Commit, bool) {
	const mostCompared = 6
	if len(a.log(ctx, "-1", trunk, "--not", last.Hash)) == 0 {
		return project.Commit{}, false
	}
	names, _ := a.project.Git(ctx, "diff", "--name-only", "-z", trunk+"..."+last.Hash) // fails if they share no history
	files := strings.FieldsFunc(names, func(r rune) bool { return r == 0 })
	if len(files) == 0 {
		return project.Commit{}, false
	}
	paths := append([]string{"--"}, files[:min(len(files), mostFilesChecked)]...)
	candidates := a.log(ctx, append([]string{"--reverse", trunk, "--not", last.Hash}, paths...)...)
	for i, c := range candidates {
		if c.StandsFor(last) || i < mostCompared && a.git(ctx, append([]string{"diff", "--name-only", c.Hash, last.Hash}, paths...)...) == "" {
			return c, a.err == nil
		}
	}
	return project.Commit{}, false
}

func (a *audit) checkFiles(ctx context.Context, files []string) {
	if len(files) == 0 {
		return
	}
	status := a.git(ctx, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--"}, files...)...)
	for _, file := range files {
		if !strings.Contains(status, " "+file+"\x00") && !strings.Contains(status, " "+file+"/") {
			a.found.Clean = append(a.found.Clean, file)
		}
	}
}

// lookUp returns those of the commits that the repository has.
func (a *audit) lookUp(ctx context.Context, hashes []string) []project.Commit {
	hashes = slices.DeleteFunc(hashes, func(hash string) bool { return hash == "" || strings.Trim(hash, "0123456789abcdef") != "" })
	if len(hashes) == 0 {
		return nil
	}
	return slices.DeleteFunc(a.log(ctx, append([]string{"--no-walk", "--ignore-missing"}, hashes...)...), func(c project.Commit) bool {
		return !slices.ContainsFunc(hashes, func(hash string) bool { return strings.HasPrefix(c.Hash, hash) })
	})
}
