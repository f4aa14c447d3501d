package why

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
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

func unixTime(seconds string) time.Time {
	n, _ := strconv.ParseInt(strings.TrimSpace(seconds), 10, 64) // git wrote it
	return time.Unix(n, 0)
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
			at = unixTime(fields[0])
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

// commit is what git knows of one.
type commit struct {
	hash, subject string
	// parent is the first one, if any.
	parent              string
	authored, committed time.Time
	// hashes and subjects are its own, and those of the commits that it merges or lists.
	hashes, subjects []string
	files            []fileChange
}

// show reads a commit. Its changes are those against its first parent.
func (r repo) show(ctx context.Context, hash string) (commit, error) {
	// With each file whole, a line that is new can be told from one more of its kind.
	out, err := r.git(ctx, "show", "--format=%at%x00%ct%x00%P%x00%s%x00%b%x00", "-m", "--first-parent", "-M", "--unified=100000",
		"--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/", hash, "--")
	fields := strings.SplitN(out, "\x00", 6)
	if err != nil || len(fields) < 6 {
		return commit{}, errors.Join(fmt.Errorf("git cannot show commit %.7s", hash), err)
	}
	c := commit{hash: hash, authored: unixTime(fields[0]), committed: unixTime(fields[1]), subject: fields[3], files: readDiff(fields[5])}
	c.hashes, c.subjects = []string{hash}, subjectsIn(fields[3]+"\n"+fields[4])
	c.parent, _, _ = strings.Cut(fields[2], " ")
	if c.parent != fields[2] {
		out, err = r.git(ctx, "log", "--format=%H %s", c.parent+".."+hash, "--")
		c.addLog(out)
	}
	return c, err
}

// addLog takes lines of a hash and a subject.
func (c *commit) addLog(log string) {
	for line := range strings.Lines(log) {
		hash, subject, _ := strings.Cut(line, " ")
		c.hashes, c.subjects = append(c.hashes, hash), append(c.subjects, subjectsIn(subject)...)
	}
}

// ancestorsOf returns a commit that lists its nearest ancestors in place of itself. It is zero if git does not know the hash.
func (r repo) ancestorsOf(ctx context.Context, hash string) (c commit) {
	if !project.IsHash(hash) {
		return c
	}
	if out, err := r.git(ctx, "log", "--format=%H %s", "--skip=1", "--max-count=500", hash, "--"); err == nil {
		c.hash = hash
		c.addLog(out)
	}
	return c
}

// lastChange returns when paths last changed in the history of base, by the author's date, which a rebase keeps.
func (r repo) lastChange(ctx context.Context, base string, paths []string) (time.Time, error) {
	if base == "" {
		return unixTime("0"), nil
	}
	out, err := r.git(ctx, append([]string{"log", "--no-follow", "--format=%at", "--max-count=1", base, "--"}, paths...)...)
	return unixTime(out), err
}

// subjectsIn returns the lines of a message, without the bullets and pull request numbers that a squash adds.
func subjectsIn(message string) (subjects []string) {
	for line := range strings.Lines(message) {
		if line = strings.TrimSpace(strings.TrimLeft(line, " \t*-")); line == "" {
			continue
		}
		subjects = append(subjects, line)
		if stem, numbered := strings.CutSuffix(strings.TrimRight(line, "0123456789)"), " (#"); numbered {
			subjects = append(subjects, stem)
		}
	}
	return subjects
}
