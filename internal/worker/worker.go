// Package worker does all the writing that hooks leave undone. There is no
// daemon: a hook calls [Wake], which starts a process that calls [TakeTurn] and exits.
// One lock keeps the worker and imports from reading the same transcript at once.
package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/transfer"
	"github.com/baton/baton/session"
)

// Command is the hidden command that calls [TakeTurn].
const Command = "worker"

const lockPoll = 10 * time.Millisecond

func lockAt(path string) *flock.Flock {
	return flock.New(path, flock.SetPermissions(safefile.FileMode))
}

func isHeld(path string) bool {
	lock := lockAt(path)
	free, err := lock.TryLock()
	_ = lock.Close() // it was only a probe
	return err == nil && !free
}

// Busy reports whether a worker or an import is running.
func Busy(home config.Home) bool { return isHeld(home.Lock()) }

// Wake starts a worker, unless one is waiting for its turn. A command that holds the lock
// would empty the spool, but it sees to no notes, compression or sync.
func Wake(env config.Env) error {
	if isHeld(env.Home.TurnLock()) {
		return nil
	}
	return Start(env)
}

// Start starts a worker, with some more variables in its environment.
func Start(env config.Env, variables ...string) error {
	self, err := os.Executable()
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

// TakeTurn waits for the lock, and then empties the spool and migrates the store. It reports
// false if another worker is waiting already, which will see to all that is due.
func TakeTurn(ctx context.Context, env config.Env) (bool, error) {
	turn := lockAt(env.Home.TurnLock())
	defer turn.Close()
	if ours, err := turn.TryLock(); err != nil || !ours {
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
		lock := lockAt(env.Home.Lock())
		if locked, err := lock.TryLock(); err != nil || !locked {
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
	for deadline := time.Now().Add(patience); ; time.Sleep(lockPoll) {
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
	if err := os.MkdirAll(string(home), safefile.FolderMode); err != nil {
		return err
	}
	lock := lockAt(home.Lock())
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return fmt.Errorf("lock %s: %w", home.Lock(), err)
	}
	return errors.Join(work(), lock.Close())
}

// Import is a request to read transcripts.
type Import struct {
	Files []ingest.File
	// Exports are files that baton export wrote. They go first.
	Exports []string
	// Part holds events that come from no file. They are stored after the files'.
	Part *agent.Part
	// Over names a session that is to be closed, even if it is still open.
	Over session.Key
	// Change, if set, runs once all that is stored and outlined.
	Change func(*store.Tx) error
	Policy config.Policy
	// Dir is where events that name no folder are filed.
	Dir      string
	Progress func(done, total int64)
}

// Do carries out the import. When it returns, all is searchable and handoffs are current.
func (i Import) Do(ctx context.Context, env config.Env) (report ingest.Report, err error) {
	err = Locked(ctx, env.Home, func() (err error) {
		report, err = i.withSpool(ctx, env, true)
		return err
	})
	if err == nil {
		err = Run(ctx, env)
	}
	return report, err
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

func (i Import) withSpool(ctx context.Context, env config.Env, wait bool) (report ingest.Report, err error) {
	entries, err := spool.List(env.Home)
	if err != nil {
		return report, err
	}
	awaitTranscripts(entries)
	s, err := openHolding(ctx, env, store.IntakeLock, wait)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	// Capture goes on even if this fails, since the tombstones hold.
	if failure := finishErasure(ctx, s, env.Home); failure != nil {
		defer func() { report.Failures = append(report.Failures, failure) }()
	}
	in, err := ingest.New(s, env, i.Policy, i.Dir)
	if err != nil {
		return report, err
	}
	// The spool goes first, so that its deltas land among the events that they belong with.
	if err := in.Drain(ctx, entries); err != nil {
		return report, err
	}
	for _, path := range i.Exports {
		if err := transfer.Import(ctx, s, in, path); err != nil {
			defer func() { report.Failures = append(report.Failures, err) }()
		}
	}
	if err := forget.SaveCopy(ctx, s.Reader, env.Home, len(i.Exports) > 0); err != nil {
		return report, err
	}
	in.Progress = i.Progress
	if err := in.Import(ctx, i.Files); err != nil {
		return in.Report(), err
	}
	if i.Part != nil {
		if err := in.Record(ctx, i.Part); err != nil {
			return in.Report(), err
		}
	}
	if i.Over.ID != "" {
		if err := in.Close(ctx, i.Over); err != nil {
			return in.Report(), err
		}
	}
	awaitsModel := i.awaitsModel(env, entries)
	in.Outlined = func(tx *store.Tx, s store.Record, out digest.Outline) error {
		if in.IsOver(s) && awaitsModel(s) {
			if err := tx.Enqueue(ctx, s, time.Now()); err != nil {
				return err
			}
		}
		return memory.Heed(ctx, tx, s, out.Typed, time.Now())
	}
	// The next session may start after any turn, with this one still open.
	ended := slices.ContainsFunc(entries, func(e spool.Entry) bool { return e.Moment == session.TurnEnded || e.Moment == session.Ended })
	places, err := settle(ctx, s, in, env.Home, ended)
	if err == nil && (len(i.Files) > 0 || slices.ContainsFunc(entries, func(e spool.Entry) bool { return e.Moment == session.Ended })) {
		places = append(places, session.Place{Root: i.Dir})
		err = s.Update(ctx, func(tx *store.Tx) error { return memory.Collect(ctx, tx, env, i.Policy, places, time.Now()) })
	}
	if err != nil {
		return in.Report(), err
	}
	// A problem stands until something has been captured again.
	if report = in.Report(); report.Events > 0 || len(i.Files) > 0 {
		if err := safefile.Remove(env.Home.Problem()); err != nil {
			return report, err
		}
	}
	if err := spool.Remove(env.Home, entries); err != nil || i.Change == nil {
		return report, err
	}
	if err = s.Update(ctx, i.Change); err == nil {
		_, err = settle(ctx, s, in, env.Home, false)
	}
	return report, err
}

// settle takes sessions with new events through their remaining stages, and returns where they worked.
func settle(ctx context.Context, s *store.Store, in *ingest.Ingester, home config.Home, ended bool) ([]session.Place, error) {
	places, err := in.Outline(ctx)
	if err != nil {
		return nil, err
	}
	outlined, err := s.SessionsAt(ctx, store.Outlined)
	if err != nil {
		return nil, err
	}
	const perCommit = 64
	for chunk := range slices.Chunk(outlined, perCommit) {
		err := s.Update(ctx, func(tx *store.Tx) error {
			for _, record := range chunk {
				if err := handoff.Reindex(ctx, tx, record); err != nil {
					return err
				}
			}
			// A close reads only snapshots, which no other close changes.
			var closing errgroup.Group
			closing.SetLimit(runtime.GOMAXPROCS(0))
			for _, record := range chunk {
				if in.IsOver(record) {
					closing.Go(func() error { return handoff.Close(ctx, tx, record) })
				}
			}
			return closing.Wait()
		})
		if err != nil {
			return nil, err
		}
	}
	return places, handoff.SaveCopies(ctx, s.Reader, home, places, ended)
}
