package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/spool"
)

// Pairing is one task, to be done with and without baton.
type Pairing struct {
	Env config.Env
	// Dir is a folder of a repository. Each run starts there, in a scratch worktree of the last commit.
	Dir string
	// Command runs the agent on the task, with no terminal. Check, if set, then says by its exit code whether that is done.
	Command, Check []string
	Pairs          int
	// Timeout is for each run of either.
	Timeout time.Duration
	// Progress, if set, is told of each run as it ends.
	Progress func(Trial)
}

// Trial is one run.
type Trial struct {
	Pair int  `json:"pair"`
	With bool `json:"with_baton"`
	// Failure says why the command did not succeed. Such a run's pair is left out of the differences.
	Failure string `json:"failure,omitempty"`
	// Given is the number of bytes that baton's hooks gave the agent.
	Given int `json:"given_bytes"`
	// Values lacks what could not be measured.
	Values map[Outcome]float64 `json:"values"`
}

// Ready returns why the runs cannot be made, if they cannot. It spends nothing.
func (p Pairing) Ready(ctx context.Context) error {
	if here := project.Locate(p.Dir); here.Head() == "" || here.BranchTip(here.Branch()) != here.Head() {
		return errors.New("paired runs need a git repository with a branch checked out, and a commit on it")
	}
	for _, words := range [][]string{p.Command, p.Check} {
		if len(words) > 0 {
			if _, err := all.Command(ctx, words); err != nil {
				return err
			}
		}
	}
	return nil
}

// Run makes the runs, one at a time. Which of a pair goes first alternates. The scratch worktrees are
// gone when it returns. If ctx ends first, it returns the runs that were finished, with the cause.
func (p Pairing) Run(ctx context.Context) (result Comparison, err error) {
	trials := []Trial{}
	defer func() { result = compare(p.Command, trials) }()
	folder, err := os.MkdirTemp("", config.TrialsPrefix)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, removeAll(folder)) }()
	for i := range 2 * p.Pairs {
		t := Trial{Pair: i/2 + 1, With: i%2 == i/2%2, Values: map[Outcome]float64{}}
		if err := p.try(ctx, config.NewTrial(project.RealPath(folder), strconv.Itoa(t.Pair), t.With), &t); err != nil || ctx.Err() != nil {
			return result, errors.Join(ctx.Err(), err)
		}
		if trials = append(trials, t); p.Progress != nil {
			p.Progress(t)
		}
		// Whatever is wrong with the command or the hooks would be wrong each time.
		if i == 0 && t.Failure != "" {
			return result, fmt.Errorf("the first run failed, so no more were made: %s", t.Failure)
		} else if i == 0 && t.Given == 0 {
			return result, errors.New("baton's hooks gave the agent nothing, so there is nothing to compare; baton handoff shows what there is to give, and baton doctor checks the hooks")
		}
	}
	return result, nil
}

func (p Pairing) try(ctx context.Context, trial config.Trial, t *Trial) (err error) {
	defer func() { err = errors.Join(err, removeAll(string(trial))) }()
	w, err := newWorktree(ctx, p.Dir, string(trial))
	if err != nil {
		return err
	}
	began := time.Now()
	if failure := p.execute(ctx, p.Command, w.dir, t.With); failure != nil {
		t.Failure = failure.Error()
	}
	t.Values[Seconds] = time.Since(began).Seconds()
	if ctx.Err() != nil {
		return nil
	}
	w.countChanges(ctx, t)
	entries, err := spool.List(trial.Home())
	if err != nil {
		return err
	}
	for _, e := range entries {
		t.Given += len(e.Told.Text)
	}
	if err := p.readTranscript(ctx, w, t); err != nil {
		return err
	}
	if len(p.Check) > 0 {
		if t.Values[Passed] = 0; p.execute(ctx, p.Check, w.dir, false) == nil {
			t.Values[Passed] = 1
		}
	}
	return nil
}

// execute runs a command, and then ends whatever that has left running.
func (p Pairing) execute(ctx context.Context, words []string, dir string, withBaton bool) error {
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	cmd, err := all.Command(ctx, words)
	if err != nil {
		return err
	}
	var output tail
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &output, &output, time.Second
	if cmd.Env = slices.DeleteFunc(cmd.Environ(), project.NamesARepository); !withBaton {
		cmd.Env = append(cmd.Env, "BATON_OFF=1")
	}
	model.EndWithChildren(cmd)
	if err = cmd.Run(); cmd.Process != nil {
		_ = cmd.Cancel() // there may well be nothing left
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("not done in %v", p.Timeout)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		const shown = 300
		return fmt.Errorf("%w: %s", err, prose.Tail(strings.Join(strings.Fields(ingest.Clean(string(output))), " "), shown))
	}
	return nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const kept = 16 << 10
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(data), nil
}
