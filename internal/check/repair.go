package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Repairer mends a home. Its caller must hold the worker's lock.
type Repairer struct {
	Env    config.Env
	Policy config.Policy
	// Held is a shared store with its [store.IntakeLock]. All is written through it, and so nothing once the lock is lost.
	// It is nil for a file, which a repair may replace.
	Held *store.Store
	// Import reads some transcripts and the spool, ends any erasure, and outlines the sessions that are due.
	Import func(context.Context, *store.Store, []ingest.File) error
}

// repair is one run.
type repair struct {
	Repairer
	done Report

	in        *ingest.Ingester
	originals *ingest.Originals
	ofSession int64
	// indexed says which session each row was, if a salvaged file knew.
	indexed map[int64]session.Session

	// These say what is left to do once the tables agree. reread covers the known transcripts, and
	// missedSince also any that has changed since then.
	reindex, reread bool
	missedSince     time.Time
}

// Do mends all that it can, and reports what is left. Before it removes anything that cannot be made again, it keeps the store as it was.
func (r Repairer) Do(ctx context.Context) (Report, error) {
	// Mending the file lays bare the damage in its tables, and mending those may show more.
	const mostRounds = 4
	rp := &repair{Repairer: r}
	report, err := Examine(ctx, r.Env)
	for round := 0; err == nil && !report.OK && round < mostRounds; round++ {
		first := report.Problems[0]
		if first.Part == Database && r.Env.DatabaseURL() != "" {
			break // only its server can mend that
		}
		if first.Part == Database {
			err = rp.salvage(ctx, first)
		} else {
			err = rp.mendAll(ctx, report.Problems)
		}
		if err == nil {
			report, err = Examine(ctx, r.Env)
		}
		// A salvaged file may turn out whole, and is then still behind its transcripts.
		if err == nil && report.OK && rp.reread {
			if err = rp.mendAll(ctx, nil); err == nil {
				report, err = Examine(ctx, r.Env)
			}
		}
	}
	report.Repaired, report.Lost = append(report.Repaired, rp.done.Repaired...), append(report.Lost, rp.done.Lost...)
	// An erasure that the repair has ended takes the copy.
	if safefile.Exists(rp.done.Kept) {
		report.Kept = rp.done.Kept
	}
	report.OK = report.OK && len(report.Lost) == 0
	return report, err
}

func (rp *repair) note(p Problem, o outcome) {
	list := &rp.done.Repaired
	if p.Outcome, p.mend = o.text, nil; o.lost {
		list = &rp.done.Lost
	}
	if !slices.ContainsFunc(*list, func(other Problem) bool { return other.Ref == p.Ref && other.What == p.What }) {
		*list = append(*list, p)
	}
}

func (rp *repair) mendAll(ctx context.Context, problems []Problem) (err error) {
	s := rp.Held
	if s == nil {
		if s, err = store.Open(ctx, rp.Env); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.Close()) }()
	}
	if rp.in, err = ingest.New(s, rp.Env, rp.Policy, ""); err != nil {
		return err
	}
	for _, p := range problems {
		if err := rp.mendOne(ctx, s, p); err != nil {
			return fmt.Errorf("repair %s: %w", strings.TrimSpace(string(p.Part)+" "+p.Ref), err)
		}
	}
	return rp.finish(ctx, s)
}

func (rp *repair) mendOne(ctx context.Context, s *store.Store, p Problem) error {
	var o outcome
	err := s.Update(ctx, func(tx *store.Tx) (err error) {
		if o, err = p.mend(ctx, rp, tx); err == nil && o.lost && rp.done.Kept == "" && !s.Shared() {
			// Another connection does not see this transaction, so the copy is of the store before it.
			rp.done.Kept = store.KeptAs(rp.Env.Home, "before-repair")
			err = s.Backup(ctx, rp.done.Kept)
		}
		return err
	})
	if err == nil {
		rp.note(p, o)
	}
	return err
}

// finish makes again what rests on the tables that have been mended.
func (rp *repair) finish(ctx context.Context, s *store.Store) error {
	var files []ingest.File
	err := s.Update(ctx, func(tx *store.Tx) (err error) {
		if rp.reindex {
			err = tx.RebuildIndex(ctx)
		}
		if rp.reread && err == nil {
			files, err = ingest.Known(ctx, tx.Reader)
			err = errors.Join(err, tx.Rewind(ctx))
		}
		return err
	})
	if !rp.missedSince.IsZero() {
		files = append(files, slices.DeleteFunc(ingest.Discover(rp.Env), func(f ingest.File) bool {
			const longestTurn = 24 * time.Hour
			info, err := os.Stat(f.Path)
			return err != nil || info.ModTime().Before(rp.missedSince.Add(-longestTurn))
		})...)
	}
	if rp.reindex, rp.reread, rp.missedSince = false, false, (time.Time{}); err != nil {
		return err
	}
	// Damage that only now shows is for the next round.
	if err := rp.Import(ctx, s, files); err != nil {
		return store.Despite(err)
	}
	places, err := s.Places(ctx, store.Everywhere())
	if err == nil {
		err = handoff.SaveCopies(ctx, s.Reader, rp.Env.Home, places, false)
	}
	return store.Despite(err)
}
