// Package worker does all the writing that hooks leave undone. There is no
// daemon: a hook calls [Wake], which starts a process that calls [Main] and exits.
// One lock keeps the worker and imports from reading the same transcript at once.
package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
)

// Command is the hidden command that calls [Main].
const Command = "worker"

// Busy reports whether a worker or an import is running.
func Busy(home config.Home) bool { return safefile.IsLocked(home.Lock()) }

// Wake starts a worker, unless one is waiting for its turn. A command that holds the lock
// would empty the spool, but it sees to no notes, compression or sync.
func Wake(env config.Env) error {
	if safefile.IsLocked(env.Home.TurnLock()) {
		return nil
	}
	return Start(env)
}

// Start starts a worker, with some more variables in its environment.
func Start(env config.Env, variables ...string) error {
	self, err := os.Executable()
	if err == nil {
		err = os.MkdirAll(string(env.Home), safefile.FolderMode) // it runs there, and a new container has none
	}
	if err != nil {
		return err
	}
	environment := append(os.Environ(), variables...)
	if env.CustomHome {
		environment = slices.DeleteFunc(environment, func(v string) bool { return strings.HasPrefix(v, "BATON_HOME=") })
		environment = append(environment, "BATON_HOME="+string(env.Home))
	}
	return startDetached(self, []string{Command}, environment, string(env.Home))
}

// Main is all that a worker does: capture, and then what follows from it.
func Main(ctx context.Context, env config.Env) error {
	if ours, err := takeTurn(ctx, env); err != nil || !ours {
		return err
	}
	Sweep(ctx, env)
	_, _ = Prune(ctx, env, false) // doctor tells of a failure
	// None waits for another's model. Where one fails, notes, doctor or search says so.
	var jobs errgroup.Group
	for _, job := range []func(context.Context, config.Env) error{syncIfDue, drawLessons, keepNotes, compressDue} {
		jobs.Go(func() error { return job(ctx, env) })
	}
	_, err := Embedding{}.Do(ctx, env)
	return errors.Join(err, jobs.Wait())
}

// takeTurn waits for the lock, and then empties the spool and migrates the store. It reports
// false if another worker is waiting already, which will see to all that is due.
func takeTurn(ctx context.Context, env config.Env) (bool, error) {
	turn := safefile.LockAt(env.Home.TurnLock())
	defer turn.Close()
	if ours, err := turn.Try(); err != nil || !ours {
		return false, err
	}
	return true, Locked(ctx, env.Home, func() error {
		// A hook that comes after this starts the next worker.
		if err := turn.Close(); err != nil {
			return err
		}
		if entries, err := spool.List(env.Home); err != nil || len(entries) == 0 && !forget.Pending(env.Home) && !isOutdated(ctx, env) {
			return err
		}
		return drain(ctx, env, true)
	})
}

func isOutdated(ctx context.Context, env config.Env) bool {
	s, err := store.OpenReadOnly(ctx, env)
	if err == nil {
		_ = s.Close() // nothing was read
	}
	return errors.Is(err, store.ErrOutdated)
}

// Run empties the spool and finishes a pending erasure, unless another process holds the lock.
func Run(ctx context.Context, env config.Env) error {
	for erasing := forget.Pending(env.Home); ; erasing = false {
		entries, err := spool.List(env.Home)
		if err != nil || len(entries) == 0 && !erasing {
			return err
		}
		lock := safefile.LockAt(env.Home.Lock())
		if locked, err := lock.Try(); err != nil || !locked {
			return err
		}
		err = drain(ctx, env, false)
		if err = errors.Join(err, lock.Close()); err != nil {
			return leftToHolder(err)
		}
	}
}

// CatchUp returns once the spool is empty, or when patience has run out.
func CatchUp(ctx context.Context, env config.Env, patience time.Duration) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(safefile.LockPoll) {
		if err := Run(ctx, env); err != nil {
			return err
		}
		if entries, err := spool.List(env.Home); err != nil || len(entries) == 0 || time.Now().After(deadline) {
			return err
		}
	}
}

// Locked runs work while no worker does, and waits for that if need be.
func Locked(ctx context.Context, home config.Home, work func() error) error {
	lock := safefile.LockAt(home.Lock())
	if err := lock.Wait(ctx); err != nil {
		return fmt.Errorf("lock %s: %w", home.Lock(), err)
	}
	return errors.Join(work(), lock.Close())
}

// drain stores the spool, and leaves word of any failure for the next session start.
func drain(ctx context.Context, env config.Env, wait bool) (err error) {
	var report ingest.Report
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("internal error: %v", crash)
		}
		if problem := errors.Join(append(report.Failures, leftToHolder(err))...); problem != nil {
			_ = safefile.Write(env.Home.Problem(), []byte(ingest.Clean(problem.Error()))) // there is nowhere else to say it
		}
	}()
	policy, err := config.LoadPolicy(env)
	if err == nil {
		report, err = Import{Policy: policy}.withSpool(ctx, env, wait)
	}
	return err
}
