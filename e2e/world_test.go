//go:build unix

package e2e_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// patience is there to report a hang, not to time anything.
const patience = time.Minute

// world is a scratch machine, seen from one folder.
type world struct {
	t         *testing.T
	root, dir string
	home      config.Home
	env       []string
	user      *syscall.Credential
	databases *databases
	// made counts sessions and commits, in every view of the world.
	made *int
}

// newWorld starts a parallel test in a repository with one commit on main.
func newWorld(t *testing.T) *world {
	t.Helper()
	lookAtSources()
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	w := &world{t: t, root: root, dir: filepath.Join(root, "repo"), home: config.Home(filepath.Join(root, "baton")), made: new(int), databases: databasesFor(t)}
	w.check(err)
	w.env = []string{"HOME=" + w.path("home"), "BATON_HOME=" + string(w.home), "PATH=" + bin, "GIT_CONFIG_NOSYSTEM=1"}
	w.write(w.path("home/.gitconfig"), "[user]\nname = Test\nemail = test@example.com\n[maintenance]\nauto = false\n")
	w.write("README.md", "# Shop\n")
	w.git("init", "--initial-branch=main", "--template=")
	w.commit("Start the project")
	return w
}

// path returns a path beside the repository.
func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.dir, path)
}

// in returns the world as seen from another folder.
func (w *world) in(dir string) *world {
	view := *w
	view.dir = w.abs(dir)
	w.check(os.MkdirAll(view.dir, 0o700))
	return &view
}

// with returns the world with more in its environment.
func (w *world) with(variables ...string) *world {
	view := *w
	view.env = slices.Concat(w.env, variables)
	return &view
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) write(path, content string) {
	w.t.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.abs(path)), 0o700))
	w.check(os.WriteFile(w.abs(path), []byte(content), 0o600))
}

// copyFolder copies over whatever is there.
func (w *world) copyFolder(from, to string) {
	w.t.Helper()
	w.check(filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := safefile.Read(path)
		if data != nil {
			w.write(filepath.Join(to, strings.TrimPrefix(path, from)), string(data))
		}
		return err
	}))
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), filepath.Join(bin, program), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = w.dir, w.databases.addTo(w.env), &syscall.SysProcAttr{Credential: w.user}
	return cmd
}

// launch starts a command. After exited returns, gone waits for all that it
// started, a detached worker too: they inherit a pipe, which closes with the last of them.
func (w *world) launch(cmd *exec.Cmd) (exited func() int, gone func()) {
	w.t.Helper()
	watched, inherited, err := os.Pipe()
	w.check(err)
	cmd.ExtraFiles = []*os.File{inherited}
	w.check(errors.Join(cmd.Start(), inherited.Close(), watched.SetReadDeadline(time.Now().Add(patience))))
	exited = func() int {
		hung := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
		defer hung.Stop()
		_ = cmd.Wait() // the exit code says it all
		return cmd.ProcessState.ExitCode()
	}
	return exited, func() {
		w.t.Helper()
		_, err := io.Copy(io.Discard, watched)
		w.check(errors.Join(err, watched.Close()))
	}
}

// run runs a command that must succeed, and returns its stdout.
func (w *world) run(cmd *exec.Cmd) string {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	exited, gone := w.launch(cmd)
	defer gone()
	if code := exited(); code != 0 {
		w.t.Fatalf("%q: exit %d\n%s%s", cmd.Args, code, &stdout, &stderr)
	}
	return stdout.String()
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	return strings.TrimSpace(w.run(w.command("git", args...)))
}

// commit commits everything, and returns what git printed. No two commits are authored in the same second.
func (w *world) commit(subject string) string {
	w.t.Helper()
	*w.made++
	w.git("add", "--all")
	return w.git("commit", "--message", subject, fmt.Sprintf("--date=@%d", time.Now().Add(-time.Hour).Unix()+int64(*w.made)))
}

// commitByHand is a commit that no session saw.
func (w *world) commitByHand(file, subject string) {
	w.t.Helper()
	w.write(file, subject+"\n")
	w.commit(subject)
}

func (w *world) baton(args ...string) text {
	w.t.Helper()
	out := w.run(w.command("baton", args...))
	w.t.Logf("baton %s\n%.3000s", strings.Join(args, " "), out)
	return text{w.t, out}
}
