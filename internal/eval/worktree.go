package eval

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/safefile"
)

// worktree is where one run works. It belongs to a scratch mirror of the repository, so that it can have the
// user's branch checked out, and its commits, branches and stashes reach neither the user nor the next run.
type worktree struct {
	project.Project
	// dir is the folder to start in, and start the commit.
	dir, start string
}

func newWorktree(ctx context.Context, from, folder string) (worktree, error) {
	user := project.Locate(from)
	mirror, root := project.Project{Root: filepath.Join(folder, "mirror.git")}, filepath.Join(folder, filepath.Base(user.Main))
	// A clone of a checkout is of the same project. The objects are shared, and only read.
	if _, err := user.Git(ctx, "clone", "--quiet", "--mirror", "--shared", "--origin=origin", user.Root, mirror.Root); err != nil {
		return worktree{}, err
	}
	steps := [][]string{
		{"config", "--unset", "remote.origin.mirror"},
		{"config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*"},
		{"config", "remote.origin.pushurl", filepath.Join(folder, "no-push")},
		{"worktree", "add", "--quiet", root, user.Branch()},
	}
	if trunk := user.DefaultBranch(); trunk != "" {
		steps = append(steps, []string{"symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/" + trunk})
	}
	for _, name := range []string{"user.name", "user.email"} {
		if value, err := user.Git(ctx, "config", name); err == nil {
			steps = append(steps, []string{"config", name, strings.TrimSpace(value)})
		}
	}
	for _, args := range steps {
		if _, err := mirror.Git(ctx, args...); err != nil {
			return worktree{}, err
		}
	}
	below, err := filepath.Rel(user.Root, project.RealPath(from))
	w := worktree{Project: project.Locate(root), dir: filepath.Join(root, below), start: user.Head()}
	return w, cmp.Or(err, os.MkdirAll(w.dir, safefile.FolderMode), user.CopyReflogs(w.Project))
}

// countChanges counts the files and lines that differ from the start, committed or not.
// If the run has left git unable to say, they go unmeasured: the other runs are still worth making.
func (w worktree) countChanges(ctx context.Context, t *Trial) {
	if _, err := w.Git(ctx, "add", "--all", "--intent-to-add"); err != nil {
		return
	}
	stats, err := w.Git(ctx, "diff", "--numstat", "--no-ext-diff", w.start)
	if err != nil {
		return
	}
	t.Values[Files], t.Values[Lines] = 0, 0
	for line := range strings.Lines(stats) {
		t.Values[Files]++
		for _, field := range strings.Fields(line)[:2] {
			lines, _ := strconv.Atoi(field) // a binary file has none
			t.Values[Lines] += float64(lines)
		}
	}
}

// removeAll also removes folders that a build has made read-only.
func removeAll(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	return errors.Join(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = os.Chmod(path, safefile.FolderMode)
		}
		return err
	}), os.RemoveAll(folder))
}
