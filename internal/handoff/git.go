package handoff

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/prose"
)

// mostCommits bounds a walk of the history that sets no --max-count of its own.
const mostCommits = 200

// repository asks git a row of questions.
type repository struct {
	project project.Project
	// err is the first failure. After one, the methods that run git return nothing.
	err error
}

// nameOf names a commit within a note.
func nameOf(c project.Commit) string {
	return fmt.Sprintf("%.7s “%s”", c.Hash, prose.Clip(ingest.Clean(c.Subject), 70))
}

func (r *repository) log(ctx context.Context, args ...string) (commits []project.Commit) {
	if r.err == nil {
		commits, r.err = r.project.Log(ctx, append([]string{"--max-count=" + strconv.Itoa(mostCommits)}, args...)...)
	}
	return commits
}

func (r *repository) contains(ctx context.Context, tip, hash string) bool {
	return tip == hash || r.git(ctx, "rev-list", "-1", hash, "--not", tip) == "" && r.err == nil
}

// tips returns a branch's last commit here and on the remote, as far as there are any.
func (r *repository) tips(branch string) []string {
	return slices.DeleteFunc(slices.Compact([]string{r.project.BranchTip(branch), r.project.RemoteTip(branch)}), func(tip string) bool { return tip == "" })
}

func (r *repository) git(ctx context.Context, args ...string) (out string) {
	if r.err == nil {
		out, r.err = r.project.Git(ctx, args...)
	}
	return out
}

// failure says, in a user's words, why git's answers are not to be trusted.
func (r *repository) failure(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return errors.New("git took too long")
	case errors.Is(r.err, exec.ErrNotFound):
		return errors.New("git is not on the PATH")
	}
	return r.err
}
