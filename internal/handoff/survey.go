package handoff

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

// mostSurveyed bounds each of a survey's two walks of the history.
const mostSurveyed = 5000

// survey is what git says of many branches of one clone. Where an audit asks
// about one piece of work in depth, a survey asks a few questions for them all.
type survey struct {
	repository
	trunk string
	// tip has each branch's last commit, and worktree the folder that has it checked out.
	tip, worktree map[string]string
	// ahead holds the commits that the trunk lacks.
	ahead map[string]project.Commit
	// onTrunk holds the trunk's recent commits, and touching those of them that changed each file.
	onTrunk  []project.Commit
	touching map[string][]project.Commit
	// stashes is the output of git stash list.
	stashes string
	// dirty has the files with uncommitted changes in each worktree that was asked about.
	dirty map[string][]string
}

// newSurvey lists a clone's branches. One that is only on the remote counts too.
func newSurvey(ctx context.Context, p project.Project) *survey {
	s := &survey{
		repository: repository{project: p}, trunk: p.DefaultBranch(), tip: map[string]string{}, worktree: map[string]string{},
		ahead: map[string]project.Commit{}, touching: map[string][]project.Commit{}, dirty: map[string][]string{},
	}
	for line := range strings.Lines(s.git(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(worktreepath)", "refs/heads", "refs/remotes", "refs/stash")) {
		hash, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		ref, worktree, _ := strings.Cut(rest, " ")
		if branch, local := strings.CutPrefix(ref, "refs/heads/"); local {
			s.tip[branch], s.worktree[branch] = hash, worktree
		} else if parts := strings.SplitN(ref, "/", 4); len(parts) < 4 {
			s.stashes = s.git(ctx, "stash", "list", "--format=%gs")
		} else if s.tip[parts[3]] == "" {
			s.tip[parts[3]] = hash
		}
	}
	return s
}

// existing returns the branches under their present names, without those that were deleted.
func (s *survey) existing(branches []string) (existing []string) {
	gone := func(branch string) bool {
		return s.tip[branch] == "" && !s.project.IsTrunk(branch) && branch != s.project.Branch()
	}
	renamed := map[string]string{}
	if slices.ContainsFunc(branches, gone) {
		for branch := range s.worktree {
			for _, former := range s.project.Lineage(branch).FormerNames {
				renamed[former] = branch
			}
		}
	}
	for _, branch := range branches {
		if _, local := s.worktree[branch]; !local && renamed[branch] != "" {
			branch = renamed[branch]
		}
		if !gone(branch) {
			existing = append(existing, branch)
		}
	}
	return union(existing, nil)
}

// walk reads what the branches have that the trunk lacks, and what the trunk has gained since a time or since they began.
func (s *survey) walk(ctx context.Context, branches []string, since time.Time) {
	const tipsPerCall = 500 // Windows limits the length of a command
	detailed := []string{"--max-count=" + strconv.Itoa(mostSurveyed), "--raw", "--no-abbrev", "--no-renames"}
	trunkTips := s.tips(s.trunk)
	var tips []string
	for _, branch := range branches {
		if tip := s.tip[branch]; tip != "" && !s.project.IsTrunk(branch) {
			tips = append(tips, tip)
		}
	}
	// A branch that went into develop has landed, though main is the default.
	for branch := range s.tip {
		if branch != s.trunk && project.IsTrunkName(branch) {
			trunkTips = append(trunkTips, s.tips(branch)...)
		}
	}
	for some := range slices.Chunk(tips, tipsPerCall) {
		for _, c := range s.log(ctx, slices.Concat(detailed, some, []string{"--not"}, trunkTips)...) {
			if s.ahead[c.Hash] = c; c.Committed.Before(since) {
				since = c.Committed
			}
		}
	}
	if len(trunkTips) == 0 {
		return
	}
	s.onTrunk = s.log(ctx, slices.Concat(detailed, []string{"--max-age=" + strconv.FormatInt(max(0, since.Unix()), 10)}, trunkTips)...)
	for _, c := range s.onTrunk {
		for _, changed := range c.Changes {
			s.touching[changed.File] = append(s.touching[changed.File], c)
		}
	}
}

// commitsOf returns a branch's commits that the trunk lacks, newest first. Merges are left out.
func (s *survey) commitsOf(branch string) (commits []project.Commit) {
	seen := map[string]bool{}
	for queue := []string{s.tip[branch]}; len(queue) > 0; queue = queue[1:] {
		if c, ok := s.ahead[queue[0]]; ok && !seen[c.Hash] {
			seen[c.Hash], queue = true, append(queue, c.Parents...)
			if len(c.Parents) < 2 {
				commits = append(commits, c)
			}
		}
	}
	return commits
}

// landed reports whether the trunk has a branch's commits in another form: rebased or squashed.
func (s *survey) landed(ctx context.Context, commits []project.Commit) bool {
	const mostCompared = 2
	last, first := commits[0], commits[len(commits)-1]
	final := map[string]string{}
	for _, c := range slices.Backward(commits) {
		for _, changed := range c.Changes {
			final[changed.File] = changed.Blob
		}
	}
	since := func(file string) []project.Commit {
		return slices.DeleteFunc(slices.Clone(s.touching[file]), func(c project.Commit) bool { return c.Committed.Before(first.Committed) })
	}
	var candidates []project.Commit
	same := len(final) > 0
	for file, blob := range final {
		later := since(file)
		candidates = append(candidates, later...)
		same = same && slices.ContainsFunc(later, func(c project.Commit) bool { return slices.Contains(c.Changes, project.Change{File: file, Blob: blob}) })
	}
	if same || slices.ContainsFunc(candidates, func(c project.Commit) bool { return c.StandsFor(last) }) {
		return true
	}
	// A squash under a new subject, into files that the trunk had changed too, shows only in its lines.
	candidates = slices.DeleteFunc(candidates, func(c project.Commit) bool {
		return c.Committed.Before(last.Committed) || len(c.Changes) != len(final) || slices.ContainsFunc(c.Changes, func(ch project.Change) bool { return final[ch.File] == "" })
	})
	slices.SortStableFunc(candidates, func(a, b project.Commit) int { return a.Committed.Compare(b.Committed) })
	candidates = slices.CompactFunc(candidates, func(a, b project.Commit) bool { return a.Hash == b.Hash })
	return slices.ContainsFunc(candidates[:min(mostCompared, len(candidates))], func(c project.Commit) bool {
		own := s.changedLines(ctx, c.Hash+"..."+last.Hash)
		return own != "" && own == s.changedLines(ctx, c.Hash+"^!")
	})
}

// changedLines returns the lines that a range adds and removes, without their positions.
func (s *survey) changedLines(ctx context.Context, commits string) string {
	diff, _ := s.project.Git(ctx, "diff", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", commits, "--") // fails if they share no history
	var lines strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == '+' || line[0] == '-' {
			lines.WriteString(line)
		}
	}
	return lines.String()
}

// loose returns the files that a piece of work left uncommitted, and that still are.
func (s *survey) loose(ctx context.Context, w session.Work, branch string, commits []project.Commit) []string {
	root := s.worktree[branch]
	if len(w.Uncommitted) == 0 {
		return nil
	}
	// Edits follow a switch to another branch, and the first branch of a repository has no ref yet.
	if root == "" && (w.Head == s.tip[branch] || len(commits) == 0 && w.Head == "") || s.project.IsTrunk(branch) {
		root = w.Root
	}
	dirty := s.dirtyIn(ctx, root)
	return slices.DeleteFunc(slices.Clone(w.Uncommitted), func(file string) bool {
		if !slices.Contains(dirty, file) {
			return true
		}
		if info, err := os.Stat(filepath.Join(root, file)); err == nil && !info.ModTime().After(w.Changed) {
			return false // nobody has touched it since, so a commit can have taken only part of it
		}
		// If it was committed since, what is uncommitted now is someone else's.
		committed := func(c project.Commit) bool {
			return c.Committed.After(w.Changed) && slices.ContainsFunc(c.Changes, func(ch project.Change) bool { return ch.File == file })
		}
		return w.Head != s.tip[branch] && (slices.ContainsFunc(commits, committed) || slices.ContainsFunc(s.touching[file], committed))
	})
}

func (s *survey) dirtyIn(ctx context.Context, root string) []string {
	if _, asked := s.dirty[root]; asked || s.err != nil {
		return s.dirty[root]
	}
	s.dirty[root] = nil
	if _, err := os.Stat(root); err != nil {
		return nil
	}
	worktree := repository{project: project.Locate(root)}
	if !worktree.project.IsRepo() {
		return nil
	}
	for entry := range strings.SplitSeq(worktree.git(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"), "\x00") {
		if len(entry) > len("XY ") {
			s.dirty[root] = append(s.dirty[root], entry[len("XY "):])
		}
	}
	s.err = worktree.err
	return s.dirty[root]
}

func (s *survey) hasStash(branch string) bool {
	return strings.Contains(s.stashes, "WIP on "+branch+": ") || strings.Contains(s.stashes, "On "+branch+": ")
}
