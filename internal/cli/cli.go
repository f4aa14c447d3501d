// Package cli is baton's command line. Each command parses, calls and prints.
package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/hook"
	"github.com/baton/baton/internal/worker"
)

// Exit codes.
const (
	exitOK = iota
	exitFailed
	exitWrongCall
)

// errReported makes a command fail when it has already said why.
var errReported = errors.New("reported")

// Main runs baton and returns its exit code.
func Main(args []string, getenv func(string) string, stdin io.Reader, stdout, stderr io.Writer) int {
	// Hooks run on every turn and must never fail, so they skip all that follows.
	if len(args) > 1 && args[0] == "hook" && args[1] != "--help" && args[1] != "-h" {
		hook.Main(args[1:], getenv, stdin, stdout, stderr)
		return exitOK
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// The first Ctrl-C asks; the second kills.
	context.AfterFunc(ctx, stop)

	a := &app{getenv: getenv, stdin: stdin, stdout: stdout, stderr: stderr, interrupted: ctx.Done()}
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	_, wrongCall := errors.AsType[wrongCallError](err)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailed
	case wrongCall || !a.started:
		a.warnf("%s\nSee: %s --help", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitWrongCall
	default:
		a.warnf("%s", strings.ReplaceAll(err.Error(), context.Canceled.Error(), "interrupted"))
		return exitFailed
	}
}

// app is what commands share.
type app struct {
	getenv         func(string) string
	stdin          io.Reader
	stdout, stderr io.Writer
	// answers buffers stdin from the first question on.
	answers *bufio.Reader
	// interrupted is closed at the first Ctrl-C.
	interrupted <-chan struct{}

	// started is set once the arguments have been accepted.
	started bool
	env     config.Env
	json    bool
}

// run adapts a command's body, which may rely on a.env.
func (a *app) run(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		a.started = true
		if a.env, err = config.NewEnv(a.getenv); err != nil {
			return err
		}
		if err := a.checkAudience(cmd); err != nil {
			return err
		}
		return body(cmd.Context(), args)
	}
}

// hookCommand is only the help for hooks: Main has taken the real calls.
func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "hook AGENT [--home DIR]",
		Short:   "Take a hook's payload on stdin",
		Example: "  baton hook claude-code < payload.json",
		Run:     func(cmd *cobra.Command, _ []string) { a.warnf("the call is: %s", cmd.UseLine()) },
	}
}

func (a *app) workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    worker.Command,
		Hidden: true,
		Args:   takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if asked, err := hook.Answer(ctx, a.env); asked {
				return err
			}
			return worker.Main(ctx, a.env)
		}),
	}
}
