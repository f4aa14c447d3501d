package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/way"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

const (
	// debounce is the least time between two sends after turns. It is short, since the lid may be about to shut.
	debounce = 5 * time.Second
	// syncPatience bounds a sync that nobody watches.
	syncPatience = 10 * time.Minute
)

// Hooks leave these empty files for the worker: an exchange is due, or only a send if there is news.
func exchangeDue(home config.Home) string { return filepath.Join(home.Sync(), "exchange.due") }
func sendDue(home config.Home) string     { return filepath.Join(home.Sync(), "send.due") }

// lastSend is written after each send.
func lastSend(home config.Home) string { return filepath.Join(home.Sync(), "sent") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// WakeAt is [Wake] for a hook. On a paired device it also asks for a sync.
func WakeAt(env config.Env, moment session.Moment) error {
	if !replica.Paired(env.Home) {
		return Wake(env)
	}
	due := sendDue(env.Home)
	if moment == session.Started || moment == session.Resumed || moment == session.Ended {
		due = exchangeDue(env.Home)
	}
	return errors.Join(safefile.Append(due, ""), Wake(env))
}

// WithReplica runs work with the device's replica, which takes the worker's lock only to publish and to apply.
func WithReplica(ctx context.Context, env config.Env, work func(*replica.Replica) error) error {
	r, err := replica.Open(ctx, env, func(ctx context.Context, change func() error) error {
		policy, err := config.LoadPolicy(env)
		if err == nil {
			err = Locked(ctx, env.Home, change)
		}
		if err == nil {
			_, err = Import{Policy: policy}.Do(ctx, env)
		}
		return err
	})
	if err != nil {
		return err
	}
	return errors.Join(work(r), r.Close())
}

// SyncIfDue does the syncs that hooks have asked for, unless another worker is at it. Doctor tells of a failure.
func SyncIfDue(ctx context.Context, env config.Env) error {
	// The files are looked at after each unlock, as the spool is.
	for exists(exchangeDue(env.Home)) || exists(sendDue(env.Home)) {
		lock := lockAt(filepath.Join(env.Home.Sync(), "worker.lock"))
		locked, err := lock.TryLock()
		if err != nil || !locked {
			return err
		}
		awaitDebounce(ctx, env.Home)
		onlyNews := !exists(exchangeDue(env.Home))
		if !onlyNews {
			err = safefile.Remove(exchangeDue(env.Home))
		}
		if err := errors.Join(err, safefile.Remove(sendDue(env.Home))); err != nil {
			return errors.Join(err, lock.Close())
		}
		// A way's failure is noted in the store, and must not keep a later turn from being sent.
		_ = syncUnwatched(ctx, env, onlyNews)
		if err := errors.Join(lock.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// awaitDebounce lets turns that follow each other closely go together. The first goes at once, and a start or a close never waits.
func awaitDebounce(ctx context.Context, home config.Home) {
	for began := time.Now(); time.Since(began) < debounce && ctx.Err() == nil && !exists(exchangeDue(home)); time.Sleep(5 * lockPoll) {
		if info, err := os.Stat(lastSend(home)); err != nil || time.Since(info.ModTime()) >= debounce {
			return
		}
	}
}

func syncUnwatched(ctx context.Context, env config.Env, onlyNews bool) error {
	ctx, cancel := context.WithTimeout(ctx, syncPatience)
	defer cancel()
	// The turn that asked for this may still be in another worker's hands.
	_ = CatchUp(ctx, env, time.Minute) // capture reports its own troubles
	return WithReplica(ctx, env, func(r *replica.Replica) error {
		err := errors.Join(way.Syncer{Replica: r, Home: env.Home, OnlyNews: onlyNews}.All(ctx, r.Ways), r.Settle(ctx))
		if onlyNews && r.Tally.Sent > 0 {
			err = errors.Join(err, safefile.Write(lastSend(env.Home), nil))
		}
		return err
	})
}
