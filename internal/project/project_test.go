package project_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/project"
)

type repo struct {
	t   *testing.T
	dir string
	env []string
}

// newRepo starts a parallel test with one commit on main.
func newRepo(t *testing.T) repo {
	t.Parallel()
	home := project.RealPath(t.TempDir())
	r := repo{t, home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}
	r.git("init --initial-branch=main shop")
	r.dir = filepath.Join(home, "shop")
	r.git("commit --allow-empty --message=Start")
	return r
}

func (r repo) git(line string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", strings.Fields("-c user.name=Test -c user.email=test@example.com -c maintenance.auto=false "+line)...)
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r repo) at(path string) project.Project { return project.Locate(filepath.Join(r.dir, path)) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestSubfoldersWorktreesAndClonesAreOneProject(t *testing.T) {
	r := newRepo(t)
	r.git("worktree add -b side ../tree")
	r.git("clone . ../clone")
	for _, remote := range []string{"", "git@example.com:team/shop.git"} {
		if remote != "" {
			r.git("remote add origin " + remote)
		}
		for _, path := range []string{"deleted/deep", "../tree", "../clone"} {
			equal(t, "the key of "+path, r.at(path).Key, r.at(".").Key)
		}
	}
	equal(t, "the worktree's main checkout", r.at("../tree").Main, r.dir)
	equal(t, "the worktree's branch", r.at("../tree").Branch(), "side")
	r.git("init nested")
	equal(t, "a nested repository being the same", r.at("nested").Key == r.at(".").Key, false)
}

func TestTheCheckoutOutlastsAChangeOfRemote(t *testing.T) {
	r := newRepo(t)
	before := r.at(".")
	checkout := before.Checkout()
	r.git("remote add origin https://example.com/team/shop")
	after := r.at(".")
	equal(t, "the name", after.Name, "example.com/team/shop")
	equal(t, "the checkout", after.Checkout(), checkout)
	equal(t, "the old key being kept", after.Key != before.Key && slices.Contains(after.Keys(), before.Key), true)
}

func TestRefsReadAsGitReadsThemLooseOrPacked(t *testing.T) {
	r := newRepo(t)
	r.git("switch --create fix/login")
	r.git("commit --allow-empty --message=Fix")
	for _, step := range []string{"status", "pack-refs --all"} {
		r.git(step)
		p := r.at(".")
		equal(t, "HEAD", p.Head(), r.git("rev-parse HEAD"))
		equal(t, "main", p.BranchTip("main"), r.git("rev-parse main"))
		equal(t, "the branch", p.Branch(), "fix/login")
		for _, none := range []string{"fix", "login", "../../../HEAD", "../../HEAD"} {
			equal(t, "the tip of "+none, p.BranchTip(none), "")
		}
	}
}

func TestADetachedHeadIsOnTheLastNamedBranch(t *testing.T) {
	r := newRepo(t)
	r.git("switch --create fix")
	r.git("commit --allow-empty --message=Fix")
	r.git("switch --detach main")
	r.git("switch --detach fix")
	equal(t, "the branch", r.at(".").Branch(), "fix")
	r.git("worktree add --detach ../tree")
	equal(t, "that of a worktree that never had one", r.at("../tree").Branch(), "main")
}

func TestTheDefaultBranchIsTheRemotes(t *testing.T) {
	r := newRepo(t)
	equal(t, "the default", r.at(".").DefaultBranch(), "main")
	r.git("switch --create stable")
	r.git("clone . ../clone")
	equal(t, "the clone's default", r.at("../clone").DefaultBranch(), "stable")
	equal(t, "its being a trunk", r.at("../clone").IsTrunk("stable"), true)
}

func TestABranchKnowsItsParentAndItsFormerNames(t *testing.T) {
	r := newRepo(t)
	r.git("switch --create base")
	r.git("switch --create one")
	r.git("branch --move two")
	r.git("branch --move three")
	r.git("branch named base")
	lineage := r.at(".").Lineage("three")
	equal(t, "the parent", lineage.Parent, "base")
	equal(t, "the former names", strings.Join(lineage.FormerNames, " "), "two one")
	equal(t, "the parent of a branch made by name", r.at(".").Lineage("named").Parent, "base")
}

func TestANewWorktreeComesFromTheBranchThatItWasAddedOn(t *testing.T) {
	r := newRepo(t)
	r.git("switch --create feature")
	r.git("commit --allow-empty --message work")
	r.git("worktree add -b side ../tree")
	r.env = append(r.env, "GIT_COMMITTER_DATE=2099-01-01T00:00:00Z")
	r.git("switch main")
	equal(t, "the parent", r.at("../tree").Lineage("side").Parent, "feature")
}

func TestReturningToABranchDoesNotChangeItsParent(t *testing.T) {
	r := newRepo(t)
	earlier := r
	earlier.env = append(slices.Clone(r.env), "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z")
	earlier.git("worktree add -b side ../tree HEAD")
	r.git("-C ../tree switch --create other")
	r.git("-C ../tree switch side")
	equal(t, "the parent", r.at("../tree").Lineage("side").Parent, "main")
}
