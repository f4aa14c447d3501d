//go:build unix

package rig

import (
	"os"
	"path/filepath"
	"testing"
)

// closedPort is the proxy for all but loopback, so stray traffic goes nowhere.
const closedPort = "http://127.0.0.1:1"

// A World is a scratch machine: a home, a git repository, both clients and
// their model. It inherits no environment and is removed when the test ends.
type World struct {
	Home string // HOME
	Repo string // a git repository with one commit on main; programs start here
	Bin  string // the only folder on PATH

	t     testing.TB
	root  string
	env   []string
	model *model
	// claudeTools are those that Claude Code may use without asking.
	claudeTools []string
}

// New builds a World in which both clients are set up and have no hooks.
func New(t testing.TB) *World {
	t.Helper()
	prefix := clientPrefix(t)
	// Clients report resolved paths, and the temporary folder can be a symlink.
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &World{
		Home:  filepath.Join(root, "home"),
		Repo:  filepath.Join(root, "repo"),
		Bin:   filepath.Join(root, "bin"),
		t:     t,
		root:  root,
		model: newModel(t),
	}
	// A worker goes on after it has given up its lock, and would write to a folder that is being removed.
	t.Cleanup(func() { w.Await("baton's workers to end", func() bool { return !w.hasWorker() }) })
	tmp := filepath.Join(root, "tmp")
	for _, dir := range []string{w.Home, w.Repo, w.Bin, tmp} {
		w.check(os.Mkdir(dir, 0o700))
	}
	w.env = []string{
		"HOME=" + w.Home, "TMPDIR=" + tmp, "PATH=" + w.Bin, "SHELL=" + filepath.Join(w.Bin, "bash"),
		"LANG=C.UTF-8", "TERM=dumb", "GIT_CONFIG_NOSYSTEM=1",
		"HTTP_PROXY=" + closedPort, "HTTPS_PROXY=" + closedPort, "NO_PROXY=127.0.0.1",
	}
	// The clients start login shells, where /etc/profile brings back the host's PATH.
	// Codex takes the account's shell and not SHELL, so it may be zsh.
	for _, profile := range []string{".profile", ".zprofile"} {
		w.WriteFile(filepath.Join(w.Home, profile), "export PATH='"+w.Bin+"'\n")
	}

	w.linkPrograms(prefix)
	w.installSlowJob()
	w.initRepo()
	w.setUpClaude()
	w.setUpCodex()
	return w
}

func (w *World) initRepo() {
	w.t.Helper()
	w.WriteFile(filepath.Join(w.Home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")
	w.WriteFile("README.md", "# Scratch project\n")
	w.Run("git", "init", "--initial-branch=main")
	w.Run("git", "add", ".")
	w.Run("git", "commit", "--message=Start the project")
}

// Setenv sets a variable for every program started from now on.
func (w *World) Setenv(name, value string) {
	w.env = append(w.env, name+"="+value)
}

// WriteFile writes a file and its folders. A relative path is inside Repo.
func (w *World) WriteFile(path, content string) {
	w.t.Helper()
	path = w.abs(path)
	w.check(os.MkdirAll(filepath.Dir(path), 0o700))
	w.check(os.WriteFile(path, []byte(content), 0o600))
}

// ReadFile returns a file's content. A relative path is inside Repo.
func (w *World) ReadFile(path string) string {
	w.t.Helper()
	content, err := os.ReadFile(w.abs(path))
	w.check(err)
	return string(content)
}

func (w *World) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Repo, path)
}

func (w *World) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
