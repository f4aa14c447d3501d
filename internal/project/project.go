// Package project tells which project a folder belongs to, and what state its
// git repository is in. [Locate] and the methods of [Project] read files only,
// which is fast enough for a hook; [Project.Git] runs git.
package project

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/baton/baton/session"
)

// Project is a git checkout, or a plain folder.
type Project struct {
	// Key is the same for all worktrees and clones of one repository.
	Key string
	// Name is the remote, or else the folder.
	Name string
	// Root is the top of this worktree, and Main that of the main one.
	Root, Main string

	// gitDir is this worktree's own folder, and commonDir the shared one.
	gitDir, commonDir string
	// remote is the name of the remote that gave the key.
	remote string
}

// Locate returns the project of dir. The folder need not exist any more: a
// deleted worktree inside a repository still belongs to it.
func Locate(dir string) Project {
	return locate(dir, true)
}

func locate(dir string, followClones bool) Project {
	dir = RealPath(dir)
	root, gitDir := findGit(dir)
	if gitDir == "" {
		return Project{Key: FolderKey(dir), Name: dir, Root: dir, Main: dir}
	}
	p := Project{Root: root, Main: root, gitDir: gitDir, commonDir: gitDir}
	if common := readLine(filepath.Join(gitDir, "commondir")); common != "" {
		p.commonDir = resolve(gitDir, common)
		p.Main = strings.TrimSuffix(p.commonDir, string(filepath.Separator)+".git")
	}
	p.Key, p.Name = FolderKey(p.Main), p.Main

	var url string
	p.remote, url = readRemote(filepath.Join(p.commonDir, "config"))
	if name, remote := normalise(url); remote {
		p.Key, p.Name = remoteKey(name), name
	} else if name != "" {
		p.Name = RealPath(resolve(p.Main, name))
		p.Key = FolderKey(p.Name)
		// A clone of a local checkout is the same project as that checkout.
		if followClones {
			if source := locate(p.Name, false); source.Root == p.Name {
				p.Key, p.Name = source.Key, source.Name
			}
		}
	}
	return p
}

// OfRemote returns the project that was at dir, a folder that is gone, from the
// remote that a transcript recorded for it.
func OfRemote(dir, url string) (Project, bool) {
	name, remote := normalise(url)
	return Project{Key: remoteKey(name), Name: name, Root: dir, Main: dir}, remote
}

// Named returns the project that a user means by a remote, or by a path from dir.
func Named(dir, name string) Project {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, name)
	}
	if _, err := os.Stat(path); err != nil {
		if p, remote := OfRemote("", name); remote {
			return p
		}
	}
	return Locate(filepath.Clean(path))
}

// FolderKey is the key of a project that is known only by its folder.
func FolderKey(dir string) string { return session.Hash("folder", dir) }

func remoteKey(name string) string { return session.Hash("remote", name) }

// IsRepo reports whether the project is a git checkout.
func (p Project) IsRepo() bool { return p.gitDir != "" }

// Checkout names this copy of the repository. It outlasts a change of remote,
// and differs when another repository is cloned to the same folder.
func (p Project) Checkout() string {
	if p.IsRepo() {
		// git writes these when it creates a repository, and rarely again.
		for _, name := range []string{"description", "objects/info"} {
			if info, err := os.Stat(filepath.Join(p.commonDir, name)); err == nil {
				return session.Hash("checkout", p.commonDir, strconv.FormatInt(info.ModTime().UnixNano(), 10))
			}
		}
	}
	return p.Key
}

// Keys returns the keys that the project's history may be filed under: its
// own, and those it had before it got a remote.
func (p Project) Keys() []string {
	return []string{p.Key, FolderKey(p.Main), FolderKey(p.Root)}
}

// RealPath follows symbolic links in as much of path as still exists.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

// findGit returns the nearest worktree at or above dir, and its git folder.
func findGit(dir string) (root, gitDir string) {
	for filepath.IsAbs(dir) {
		dotGit := filepath.Join(dir, ".git")
		if _, err := os.Stat(filepath.Join(dotGit, "HEAD")); err == nil {
			return dir, dotGit
		}
		if target, ok := strings.CutPrefix(readLine(dotGit), "gitdir: "); ok {
			return dir, resolve(dir, target)
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			break
		}
		dir = parent
	}
	return "", ""
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// readLine returns the content of a one-line file, or "" if it cannot be read.
func readLine(path string) string {
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}
