package why

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/project"
)

// gitPatience bounds each call, since finding renames reads a path's whole history.
const gitPatience = 10 * time.Second

// repo asks git. What the user typed reaches it only after "--" or, in resolve, checked.
type repo struct{ project.Project }

func (r repo) git(ctx context.Context, args ...string) (string, error) {
	if !r.IsRepo() {
		return "", errors.New("not in a git repository")
	}
	ctx, stop := context.WithTimeout(ctx, gitPatience)
	defer stop()
	return r.Git(ctx, args...)
}

func (r repo) log(ctx context.Context, args ...string) ([]project.Commit, error) {
	ctx, stop := context.WithTimeout(ctx, gitPatience)
	defer stop()
	return r.Log(ctx, args...)
}

// resolve returns the hash of the commit that git knows by a name.
func (r repo) resolve(ctx context.Context, revision string) (string, bool) {
	if strings.HasPrefix(revision, "-") {
		return "", false
	}
	out, err := r.git(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}")
	hash := strings.TrimSpace(out)
	return hash, err == nil && project.IsHash(hash)
}

// precedes reports whether a commit is still among the ancestors of another.
func (r repo) precedes(ctx context.Context, hash, other string) bool {
	_, err := r.git(ctx, "merge-base", "--is-ancestor", hash, other)
	return err == nil
}

type rename struct {
	from, to string
	time     time.Time
}

// renamesInto returns the renames in the commits that touch paths, newest first, and with staged those not yet committed.
func (r repo) renamesInto(ctx context.Context, paths []string, staged bool) ([]rename, error) {
	if r.Head() == "" {
		return nil, nil
	}
	onlyRenames := []string{"-M", "--diff-filter=R", "--name-status", "-z"}
	out, err := r.git(ctx, slices.Concat([]string{"log", "--no-follow", "--full-diff", "--format=%ct"}, onlyRenames, []string{"--"}, paths)...)
	if err == nil && staged {
		var pending string
		pending, err = r.git(ctx, slices.Concat([]string{"diff", "--cached"}, onlyRenames)...)
		out = pending + out
	}
	var renames []rename
	at := time.Now()
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[1:] {
		if strings.HasPrefix(strings.TrimSpace(fields[0]), "R") {
			renames, fields = append(renames, rename{from: fields[1], to: fields[2], time: at}), fields[2:]
		} else {
			at = project.GitTime(fields[0])
		}
	}
	return renames, err
}

// blame returns, by line number, the commit that last changed each line in a range. One that is not committed has none.
func (r repo) blame(ctx context.Context, path string, first, last int) (map[int]string, error) {
	out, err := r.git(ctx, "blame", "--porcelain", "--no-textconv", "-w", "-M", fmt.Sprintf("-L%d,%d", first, last), "--", path)
	commits := map[int]string{}
	for line := range strings.Lines(out) {
		var hash string
		var was, is int
		if n, _ := fmt.Sscanf(line, "%s %d %d", &hash, &was, &is); n == 3 && line[0] != '\t' && project.IsHash(hash) && strings.Trim(hash, "0") != "" {
			commits[is] = hash
		}
	}
	return commits, err
}

// commit is one of git's, with what it stands for and what it changed.
type commit struct {
	project.Commit
	// hashes and subjects are its own, and those of the commits that it merges or quotes.
	hashes, subjects []string
	files            []fileChange
}

// parent returns the first one, or "".
func (c commit) parent() string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

func (c *commit) include(others []project.Commit) {
	for _, other := range others {
		c.hashes, c.subjects = append(c.hashes, other.Hash), append(c.subjects, other.Quoted()...)
		// A session's commit whose subject is not known has an empty one too.
		if other.Subject != "" {
			c.subjects = append(c.subjects, other.Subject)
		}
	}
}

// show reads a commit. Its changes are those against its first parent.
func (r repo) show(ctx context.Context, hash string) (commit, error) {
	own, logErr := r.log(ctx, "--max-count=1", hash, "--")
	// With each file whole, a line that is new can be told from one more of its kind.
	diff, err := r.git(ctx, "show", "--format=", "-m", "--first-parent", "-M", "--unified=100000",
		"--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", hash, "--")
	if err != nil || len(own) == 0 {
		return commit{}, errors.Join(fmt.Errorf("git cannot show commit %.7s", hash), cmp.Or(logErr, err))
	}
	c := commit{Commit: own[0], files: readDiff(diff)}
	if len(c.Parents) > 1 {
		own, err = r.log(ctx, c.parent()+".."+hash, "--")
	}
	c.include(own)
	return c, err
}

// ancestorsOf returns a commit that lists its nearest ancestors in place of itself. It is zero if git does not know the hash.
func (r repo) ancestorsOf(ctx context.Context, hash string) (c commit) {
	if !r.IsRepo() || !project.IsHash(hash) {
		return c
	}
	if ancestors, err := r.log(ctx, "--skip=1", "--max-count=500", hash, "--"); err == nil {
		c.Hash = hash
		c.include(ancestors)
	}
	return c
}

// lastChange returns when paths last changed in the history of base, by the author's date, which a rebase keeps.
// It is zero if they never did.
func (r repo) lastChange(ctx context.Context, base string, paths []string) (time.Time, error) {
	if base == "" {
		return time.Time{}, nil
	}
	last, err := r.log(ctx, append([]string{"--no-follow", "--max-count=1", base, "--"}, paths...)...)
	if len(last) == 0 {
		return time.Time{}, err
	}
	return last[0].Authored, err
}
