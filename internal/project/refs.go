package project

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const branchPrefix = "refs/heads/"

// Branch returns the branch that is checked out. A detached HEAD counts as the
// last named branch. Outside git it returns "".
func (p Project) Branch() string {
	if !p.IsRepo() {
		return ""
	}
	if branch, named := strings.CutPrefix(p.headFile(), "ref: "+branchPrefix); named {
		return branch
	}
	for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
		if branch, ok := strings.CutPrefix(readLine(filepath.Join(p.gitDir, rebase, "head-name")), branchPrefix); ok {
			return branch
		}
	}
	for _, entry := range slices.Backward(readReflog(filepath.Join(p.gitDir, "logs", "HEAD"))) {
		if from, _, ok := entry.checkout(); ok && p.BranchTip(from) != "" {
			return from
		}
	}
	return p.DefaultBranch()
}

// Head returns the commit that is checked out, or "" if there is none.
func (p Project) Head() string {
	if !p.IsRepo() {
		return ""
	}
	head := p.headFile()
	if ref, symbolic := strings.CutPrefix(head, "ref: "); symbolic {
		return p.ref(ref)
	}
	return ifHash(head)
}

// ifHash keeps what else a file may hold from being taken for a commit, and given to git as an argument.
func ifHash(text string) string {
	if !IsHash(text) {
		return ""
	}
	return text
}

// BranchTip returns the last commit of a branch, or "" if there is no such branch.
func (p Project) BranchTip(branch string) string { return p.ref(branchPrefix + branch) }

// RemoteTip returns the last commit known to be on the remote's copy of a branch.
func (p Project) RemoteTip(branch string) string {
	return p.ref("refs/remotes/" + cmp.Or(p.remote, "origin") + "/" + branch)
}

// DefaultBranch returns the branch that work is merged into, or "" if unknown.
func (p Project) DefaultBranch() string {
	if !p.IsRepo() {
		return ""
	}
	remote := "refs/remotes/" + cmp.Or(p.remote, "origin") + "/"
	if branch, ok := strings.CutPrefix(readLine(filepath.Join(p.commonDir, remote, "HEAD")), "ref: "+remote); ok {
		return branch
	}
	for _, branch := range trunkNames {
		if p.BranchTip(branch) != "" {
			return branch
		}
	}
	return ""
}

// IsHash reports whether text can be a commit's hash, whole or as git abbreviates it.
func IsHash(text string) bool {
	return len(text) >= 7 && len(text) <= 64 && strings.Trim(text, "0123456789abcdef") == ""
}

var trunkNames = []string{"main", "master", "trunk", "develop"}

// IsTrunkName reports whether branch has a name that shared, long-lived
// branches have. A folder with no git has just one line of work, named "".
func IsTrunkName(branch string) bool { return branch == "" || slices.Contains(trunkNames, branch) }

// IsTrunk reports whether branch is one on which unrelated tasks follow each other.
func (p Project) IsTrunk(branch string) bool {
	return IsTrunkName(branch) || branch == p.DefaultBranch()
}

func (p Project) headFile() string {
	head := readLine(filepath.Join(p.gitDir, "HEAD"))
	if head != "ref: "+branchPrefix+".invalid" {
		return head
	}
	// That placeholder means the reftable format, which only git can read.
	if ref := p.askGit("symbolic-ref", "--quiet", "HEAD"); ref != "" {
		return "ref: " + ref
	}
	return p.askGit("rev-parse", "HEAD")
}

func (p Project) ref(name string) string {
	if !p.IsRepo() || !filepath.IsLocal(name) || strings.Contains(name, "..") {
		return ""
	}
	if hash := readLine(filepath.Join(p.commonDir, name)); hash != "" {
		return ifHash(hash)
	}
	packed, err := os.ReadFile(filepath.Join(p.commonDir, "packed-refs"))
	if err != nil {
		if _, err := os.Stat(filepath.Join(p.commonDir, "reftable")); err == nil {
			return p.askGit("rev-parse", "--quiet", "--verify", name)
		}
	}
	before, _, found := bytes.Cut(packed, []byte(" "+name+"\n"))
	if !found {
		return ""
	}
	return ifHash(string(before[bytes.LastIndexByte(before, '\n')+1:]))
}

// askGit returns git's one-line answer, or "" if it gives none in good time.
func (p Project) askGit(args ...string) string {
	const patience = 200 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, _ := p.Git(ctx, args...)
	return strings.TrimSpace(out)
}
