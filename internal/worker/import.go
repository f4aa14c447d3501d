package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/transfer"
	"github.com/baton/baton/session"
)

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

// withSpool carries out the import, and with it empties the spool. Its caller holds the lock.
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
	defer func() {
		if err = errors.Join(err, s.Close()); err == nil {
			_ = prepareStart(ctx, env, i.Policy, entries) // without it, a start asks the store
		}
	}()
	return i.into(ctx, env, s, entries)
}

// into is like withSpool, for a store that is held and entries that are listed.
func (i Import) into(ctx context.Context, env config.Env, s *store.Store, entries []spool.Entry) (report ingest.Report, err error) {
	job := &intake{Import: i, env: env, entries: entries, store: s}
	if err := forget.Recall(ctx, s, env.Home, len(i.Files)+len(i.Exports) > 0); err != nil {
		return report, err
	}
	// Capture goes on even if this fails, since the tombstones hold.
	job.putUpWith(finishErasure(ctx, job.store, env.Home))
	if job.in, err = ingest.New(job.store, env, i.Policy, i.Dir); err != nil {
		return report, err
	}
	for _, step := range []func(context.Context) error{job.archive, job.writeUp, job.clearUp, job.change} {
		if err = step(ctx); err != nil {
			break
		}
	}
	report = job.in.Report()
	report.Failures = append(report.Failures, job.failures...)
	return report, err
}

// intake is an import that is under way.
type intake struct {
	Import
	env     config.Env
	entries []spool.Entry
	store   *store.Store
	in      *ingest.Ingester
	// failures are those that did not stop it.
	failures []error
}

func (job *intake) putUpWith(failure error) {
	if failure != nil {
		job.failures = append(job.failures, failure)
	}
}

// saw reports whether a hook in the spool fired at one of some moments.
func (job *intake) saw(moments ...session.Moment) bool {
	return slices.ContainsFunc(job.entries, func(e spool.Entry) bool { return slices.Contains(moments, e.Moment) })
}

// archive stores all new events.
func (job *intake) archive(ctx context.Context) error {
	// The spool goes first, so that its deltas land among the events that they belong with.
	if err := job.in.Drain(ctx, job.entries); err != nil {
		return err
	}
	for _, path := range job.Exports {
		job.putUpWith(transfer.Import(ctx, job.store, job.in, path))
	}
	if err := forget.SaveCopy(ctx, job.store.Reader, job.env.Home, len(job.Exports) > 0); err != nil {
		return err
	}
	job.in.Progress = job.Progress
	err := job.in.Import(ctx, job.Files)
	if err == nil && job.Part != nil {
		err = job.in.Record(ctx, job.Part)
	}
	if err == nil && job.Over.ID != "" {
		err = job.in.Close(ctx, job.Over)
	}
	return err
}

// writeUp brings up to date all that is made of the events.
func (job *intake) writeUp(ctx context.Context) error {
	awaitsModel := job.awaitsModel(job.env, job.entries)
	job.in.Outlined = func(tx *store.Tx, s store.Record, out digest.Outline) error {
		if job.in.IsOver(s) && awaitsModel(s) {
			if err := tx.Enqueue(ctx, s, time.Now()); err != nil {
				return err
			}
		}
		return memory.Heed(ctx, tx, s, out.Typed, time.Now())
	}
	// The next session may start after any turn, with this one still open.
	places, err := settle(ctx, job.store, job.in, job.env.Home, job.saw(session.TurnEnded, session.Ended))
	if err != nil || len(job.Files) == 0 && !job.saw(session.Ended) {
		return err
	}
	places = append(places, session.Place{Root: job.Dir})
	return job.store.Update(ctx, func(tx *store.Tx) error { return memory.Collect(ctx, tx, job.env, job.Policy, places, time.Now()) })
}

func (job *intake) clearUp(context.Context) error {
	// A problem stands until something has been captured again, or, if it was the server's, until that has answered.
	problem, _ := safefile.Read(job.env.Home.Problem()) // one that cannot be read is not known to be the server's
	if job.in.Report().Events > 0 || len(job.Files) > 0 || job.store.WasOutOfReach(string(problem)) {
		if err := safefile.Remove(job.env.Home.Problem()); err != nil {
			return err
		}
	}
	return spool.Remove(job.env.Home, job.entries)
}

func (job *intake) change(ctx context.Context) error {
	if job.Change == nil {
		return nil
	}
	if err := job.store.Update(ctx, job.Change); err != nil {
		return err
	}
	_, err := settle(ctx, job.store, job.in, job.env.Home, false)
	return err
}
