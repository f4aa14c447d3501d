package handoff

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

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

type commit struct {
	hash, parents, tree, authored, subject, body string
	committed                                    time.Time
	// changes is filled by a log with --raw.
	changes []change
}

// change is a file, and the content that a commit gave it.
type change struct{ file, blob string }

func (c commit) String() string {
	return fmt.Sprintf("%.7s “%s”", c.hash, prose.Clip(ingest.Clean(c.subject), 70))
}

// standsFor reports whether c is another commit rebased, or a squash that quotes its subject.
func (c commit) standsFor(other commit) bool {
	if c.subject == other.subject && c.authored == other.authored {
		return true
	}
	return !c.committed.Before(other.committed) &&
		(strings.HasPrefix(c.subject, other.subject+" (#") || strings.Contains(c.body, "* "+other.subject+"\n"))
}

func (r *repository) log(ctx context.Context, args ...string) []commit {
	options := []string{"log", "--max-count=" + strconv.Itoa(mostCommits), "--format=%H%x1f%P%x1f%T%x1f%at%x1f%ct%x1f%s%x1f%b", "-z"}
	return commitsIn(r.git(ctx, append(options, args...)...))
}

func commitsIn(log string) (commits []commit) {
	var raw []string // the modes, blobs and status that come before a file's name
	for record := range strings.SplitSeq(log, "\x00") {
		switch f := strings.SplitN(record, "\x1f", 7); {
		case len(raw) == 5 && len(commits) > 0:
			last := &commits[len(commits)-1]
			last.changes, raw = append(last.changes, change{file: record, blob: raw[3]}), nil
		case len(f) == 7:
			seconds, _ := strconv.ParseInt(f[4], 10, 64)
			commits = append(commits, commit{hash: f[0], parents: f[1], tree: f[2], authored: f[3], committed: time.Unix(seconds, 0), subject: f[5], body: f[6]})
		default:
			raw = strings.Fields(record)
		}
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
