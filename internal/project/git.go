package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Git runs git in the worktree, and returns its stdout.
// It takes no lock, fetches nothing and starts none of the repository's helpers.
func (p Project) Git(ctx context.Context, args ...string) (string, error) {
	if p.Root == "" {
		return "", errors.New("the project has no checkout here") // git would take the current folder's
	}
	options := []string{"-C", p.Root, "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), NamesARepository), "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	out, err := output(ctx, cmd)
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}

// output reads all of a command's stdout, however slowly a busy machine lets it, unless ctx ends first.
// A WaitDelay would also run from a clean exit, and cut short an answer that is there to be read.
func output(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	// A child of the killed command may hold the pipe open.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	out, err := io.ReadAll(stdout)
	return out, cmp.Or(cmd.Wait(), err)
}

// NamesARepository spots the variables with which a git hook that started the
// agent would point us at another repository.
func NamesARepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
}
