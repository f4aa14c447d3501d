package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

const (
	// debounce is the least time between two sends after turns. It is short, since the lid may be about to shut.
	debounce = 5 * time.Second
	// syncPatience bounds a sync that nobody watches.
	syncPatience = 10 * time.Minute
)

// syncJob is one of the syncs that hooks ask for. Each has files of its own, so that a hub which hangs keeps no device waiting.
type syncJob struct {
	prefix string
	isSet  func(config.Home) bool
	run    func(ctx context.Context, env config.Env, r *replica.Replica, onlyNews bool) error
}

func syncJobs() []syncJob {
	return []syncJob{{"", replica.Paired, syncDevices}, {"hub-", replica.Joined, SyncTeam}}
}

// Hooks leave the first two files for the worker: an exchange is due, or only a send if there is news. The last is written after each send.
const (
	exchangeDue = "exchange.due"
	sendDue     = "send.due"
	lastSend    = "sent"
)

func (j syncJob) file(home config.Home, name string) string {
	return filepath.Join(home.Sync(), j.prefix+name)
}

// WakeAt is [Wake] for a hook. On a device that is paired or has joined a hub, it also asks for a sync.
func WakeAt(env config.Env, moment session.Moment) (err error) {
	due := sendDue
	if moment == session.Started || moment == session.Resumed || moment == session.Ended {
		due = exchangeDue
	}
	for _, j := range syncJobs() {
		if j.isSet(env.Home) {
			err = errors.Join(err, safefile.Append(j.file(env.Home, due), ""))
		}
	}
	return errors.Join(err, Wake(env))
}

// syncIfDue does the syncs that hooks have asked for, unless another worker is at it. Doctor tells of a failure.
func syncIfDue(ctx context.Context, env config.Env) error {
	var jobs errgroup.Group
	for _, j := range syncJobs() {
		jobs.Go(func() error { return j.runIfDue(ctx, env) })
	}
	return jobs.Wait()
}

func (j syncJob) runIfDue(ctx context.Context, env config.Env) error {
	exchange, send := j.file(env.Home, exchangeDue), j.file(env.Home, sendDue)
	// The files are looked at after each unlock, as the spool is.
	for safefile.Exists(exchange) || safefile.Exists(send) {
		lock := safefile.LockAt(j.file(env.Home, "worker.lock"))
		locked, err := lock.Try()
		if err != nil || !locked {
			return err
		}
		j.awaitDebounce(ctx, env.Home)
		onlyNews := !safefile.Exists(exchange)
		if !onlyNews {
			err = safefile.Remove(exchange)
		}
		if err := errors.Join(err, safefile.Remove(send)); err != nil {
			return errors.Join(err, lock.Close())
		}
		// A failure is noted in the store, and must not keep a later turn from being sent.
		_ = j.runUnwatched(ctx, env, onlyNews)
		if err := errors.Join(lock.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// awaitDebounce lets turns that follow each other closely go together. The first goes at once, and a start or a close never waits.
func (j syncJob) awaitDebounce(ctx context.Context, home config.Home) {
	for began := time.Now(); time.Since(began) < debounce && ctx.Err() == nil && !safefile.Exists(j.file(home, exchangeDue)); time.Sleep(5 * safefile.LockPoll) {
		if info, err := os.Stat(j.file(home, lastSend)); err != nil || time.Since(info.ModTime()) >= debounce {
			return
		}
	}
}

func (j syncJob) runUnwatched(ctx context.Context, env config.Env, onlyNews bool) error {
	if !j.isSet(env.Home) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, syncPatience)
	defer cancel()
	// The turn that asked for this may still be in another worker's hands.
	_ = CatchUp(ctx, env, time.Minute) // capture reports its own troubles
	return WithAnyReplica(ctx, env, func(r *replica.Replica) error {
		err := j.run(ctx, env, r, onlyNews)
		if onlyNews && r.Tally.Sent > 0 {
			err = errors.Join(err, safefile.Write(j.file(env.Home, lastSend), nil))
		}
		return err
	})
}
