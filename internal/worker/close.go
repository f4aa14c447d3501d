package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/compress"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/model"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Closer closes sessions, and has the chosen model compress them. The model works
// under a lock of its own, so that it never holds up capture.
type Closer struct {
	// Model is nil if none is chosen.
	Model *model.Client

	env    config.Env
	policy config.Policy
}

// NewCloser reads the user's settings.
func NewCloser(env config.Env) (*Closer, error) {
	settings, err := config.LoadSettings(env)
	if err != nil {
		return nil, err
	}
	c := &Closer{env: env}
	if c.policy, err = config.LoadPolicy(env); err != nil {
		return nil, err
	}
	c.Model, err = model.Chosen(env, settings.Model)
	return c, err
}

// Close stores the rest of a session, writes its episode, and compresses it if a model is chosen.
// If the model fails, the error is a [*model.Error]: the session is closed all the same, and is tried again later.
func (c *Closer) Close(ctx context.Context, key session.Key, effort compress.Effort) (result compress.Result, err error) {
	err = c.withStore(ctx, func(s *store.Store) error {
		record, err := s.Session(ctx, key)
		if err != nil {
			return fmt.Errorf("session %s: %w", key.Ref(), err)
		}
		if record.Parent != "" {
			return fmt.Errorf("%s is a subagent, whose work counts as its parent's; close that: %s", key.Ref(), record.Parent)
		}
		closing := Import{Policy: c.policy, Over: key}
		if host, hooked := all.Host(key.Agent); hooked && record.Open {
			closing.Files = []ingest.File{{Reader: host, Path: record.Transcript}}
		}
		if _, err := closing.Do(ctx, c.env); err != nil || c.Model == nil {
			return err
		}
		if err := enqueue(ctx, s, record); err != nil {
			return err
		}
		result, err = c.attemptInTurn(ctx, s, record, effort)
		return err
	})
	return result, err
}

// compressDue works through the sessions that are due, unless another process is at it.
func compressDue(ctx context.Context, env config.Env) error {
	c, err := NewCloser(env)
	if err != nil || c.Model == nil {
		return err
	}
	return c.withStore(ctx, func(s *store.Store) (failures error) {
		var tried []store.Record
		for {
			// The queue is looked at after each unlock, since a worker that found the lock taken has left.
			lock := safefile.LockAt(env.Home.CloseLock())
			job, err := nextJob(ctx, s, tried)
			if err != nil || job.Row == 0 {
				return errors.Join(failures, err)
			}
			if locked, err := lock.Try(); err != nil || !locked {
				return errors.Join(failures, err)
			}
			held, err := s.TryHold(ctx, closeLock)
			if err != nil {
				return errors.Join(failures, leftToHolder(err), lock.Close())
			}
			if job, err = nextJob(ctx, s, tried); job.Fault != "" {
				_, err = c.attempt(ctx, held, job, compress.OnRequest) // it was worth a try, or was asked for
			} else if job.Row != 0 {
				_, err = c.attempt(ctx, held, job, compress.IfWorthIt)
			}
			if failures, tried = errors.Join(failures, err, held.Close(), lock.Close()), append(tried, job.Record); compress.Blocks(err) {
				return failures
			}
			time.Sleep(3 * safefile.LockPoll) // for a person who waits for the lock
		}
	})
}

// PassOn starts a worker for the sessions that ended while a command had the model's lock: theirs found it taken, and left.
func (c *Closer) PassOn(ctx context.Context) error {
	return c.withStore(ctx, func(s *store.Store) error {
		jobs, err := s.Jobs(ctx, store.Everywhere())
		if err != nil || c.Model == nil || !slices.ContainsFunc(jobs, func(job store.Job) bool { return job.Fault == "" }) {
			return err
		}
		return Wake(c.env)
	})
}

func nextJob(ctx context.Context, s *store.Store, tried []store.Record) (store.Job, error) {
	jobs, err := s.Jobs(ctx, store.Everywhere())
	for _, job := range jobs {
		if !job.Due.IsZero() && !job.Due.After(time.Now()) && !slices.ContainsFunc(tried, func(t store.Record) bool { return t.Row == job.Row && t.LastSeq == job.LastSeq }) {
			return job, err
		}
	}
	return store.Job{}, err
}

// attemptInTurn waits for the lock. A person has asked, so earlier failures no longer count.
func (c *Closer) attemptInTurn(ctx context.Context, s *store.Store, record store.Record, effort compress.Effort) (compress.Result, error) {
	lock := safefile.LockAt(c.env.Home.CloseLock())
	if err := lock.Wait(ctx); err != nil {
		return compress.Result{}, err
	}
	defer lock.Close()
	held, err := s.Hold(ctx, closeLock)
	if err != nil {
		return compress.Result{}, err
	}
	defer held.Close()
	return c.attempt(ctx, held, store.Job{Record: record}, effort)
}

// attempt compresses a session that has been enqueued, and records how that went. The caller holds the lock.
func (c *Closer) attempt(ctx context.Context, s *store.Store, job store.Job, effort compress.Effort) (result compress.Result, err error) {
	task, err := compress.Load(ctx, s, c.Model, c.policy, job.Key, effort)
	if err == nil {
		result, err = task.Run(ctx, s)
	}
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	failure := err
	err = s.Update(ctx, func(tx *store.Tx) error {
		// If it has gone on and closed again meanwhile, it stays due.
		now, err := store.OrZero(tx.Session(ctx, job.Key))
		if err != nil || now.Row != job.Row || failure == nil && now.LastSeq != task.LastSeq && !now.Open {
			return err
		}
		return tx.Reschedule(ctx, compress.After(job, failure, time.Now()))
	})
	if err == nil && failure == nil && result.Kept > 0 {
		_, err = Import{Policy: c.policy, Over: job.Key}.Do(ctx, c.env)
	}
	return result, errors.Join(failure, err)
}

func (c *Closer) withStore(ctx context.Context, work func(*store.Store) error) error {
	s, err := store.Open(ctx, c.env)
	if err != nil {
		return err
	}
	return errors.Join(work(s), s.Close())
}

func enqueue(ctx context.Context, s *store.Store, records ...store.Record) error {
	return s.Update(ctx, func(tx *store.Tx) (err error) {
		for i := 0; i < len(records) && err == nil; i++ {
			err = tx.Enqueue(ctx, records[i], time.Now())
		}
		return err
	})
}

// awaitsModel returns a test for the sessions that are to be compressed once they are over.
// Only hooks tell that a session has closed just now, so an import queues none.
func (i Import) awaitsModel(env config.Env, entries []spool.Entry) func(store.Record) bool {
	settings, err := config.LoadSettings(env)
	// This may be a command, which has not the environment of the hooks.
	chosen := err == nil && model.Choice(env, settings.Model) != "" || slices.ContainsFunc(entries, func(e spool.Entry) bool { return e.NamesModel })
	return func(s store.Record) bool {
		hooked := s.Open && s.Key != i.Over || slices.ContainsFunc(entries, func(e spool.Entry) bool { return e.Session == s.Key })
		return chosen && hooked && !compress.Unattended(s)
	}
}
