package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const quickGit = 200 * time.Millisecond

// Git runs git in the worktree, and returns its stdout.
// It takes no lock, fetches nothing and starts none of the repository's helpers.
func (p Project) Git(ctx context.Context, args ...string) (string, error) {
	if p.Root == "" {
		return "", errors.New("the project has no checkout here") // git would take the current folder's
	}
	options := []string{"-C", p.Root, "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), NamesARepository), "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	cmd.WaitDelay = 20 * time.Millisecond
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}

// NamesARepository spots the variables with which a git hook that started the
// agent would point us at another repository.
func NamesARepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
}
