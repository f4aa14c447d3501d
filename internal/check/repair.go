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
	"github.com/baton/baton/internal/store"
)

// Repairer mends a home. Its caller must hold the worker's lock.
type Repairer struct {
	Env    config.Env
	Policy config.Policy
	// Import reads some transcripts and the spool, ends any erasure, and outlines the sessions that are due.
	Import func(context.Context, []ingest.File) error
}

// repair is one run.
type repair struct {
	Repairer
	done Report

	in        *ingest.Ingester
	originals *ingest.Originals
	ofSession int64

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
	if _, gone := os.Stat(rp.done.Kept); gone == nil {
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
	s, err := store.Open(ctx, rp.Env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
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
	if err := rp.Import(ctx, files); err != nil {
		return store.Despite(err)
	}
	places, err := s.Places(ctx, store.Everywhere())
	if err == nil {
		err = handoff.SaveCopies(ctx, s.Reader, rp.Env.Home, places, false)
	}
	return store.Despite(err)
}

func (rp *repair) originalsOf(ctx context.Context, r store.Reader, s store.Record) (o *ingest.Originals, err error) {
	if rp.ofSession != s.Row {
		rp.originals, err = rp.in.OriginalsOf(ctx, r, s)
		rp.ofSession = s.Row
	}
	return rp.originals, err
}

func (rp *repair) recover(ctx context.Context, tx *store.Tx, s store.Record, st store.Stretch) (o outcome, err error) {
	originals, err := rp.originalsOf(ctx, tx.Reader, s)
	if err != nil {
		return o, err
	}
	rec, err := originals.Recover(ctx, tx, st)
	if err != nil {
		return o, err
	}
	var told []string
	if rec.Reread > 0 {
		told = append(told, fmt.Sprintf("%s read again from %s", handoff.Count(rec.Reread, "event"), s.Transcript))
	}
	if rec.Observed > 0 {
		told = append(told, "without "+handoff.Count(rec.Observed, "note")+" of a hook's firing, which no transcript has")
	}
	if len(rec.Lost) > 0 {
		told = append(told, fmt.Sprintf("%s lost, since no transcript has them: %s", handoff.Count(len(rec.Lost), "event"), refsOf(s, rec.Lost)))
	}
	if len(rec.Unknown) > 0 {
		told, rp.reread = append(told, "nothing is left of "+refsOf(s, rec.Unknown)+"; what the transcript has of them is added at the session's end"), true
	}
	if o = (outcome{strings.Join(told, "; "), len(rec.Lost)+len(rec.Unknown) > 0}); o.text == "" {
		o.text = "written anew from what the tables had"
	}
	// Where events are lost, the digest is the better account of them.
	if rp.reindex = true; len(rec.Lost) == 0 {
		err = errors.Join(ingest.Refold(ctx, tx, s), tx.RemoveVectors(ctx, s))
	}
	return o, err
}

// resize has a session's row say how long it is in the archive.
func (rp *repair) resize(ctx context.Context, tx *store.Tx, s store.Record, length int) (outcome, error) {
	o := outcome{text: "listed as the archive has it"}
	if _, gone := os.Stat(s.Transcript); length < s.LastSeq && gone == nil {
		o.text, rp.reread = "the rest is read again from "+s.Transcript, true
	} else if length < s.LastSeq {
		o = outcome{fmt.Sprintf("%s:%d-%d is lost, since no transcript has it", s.Ref(), length+1, s.LastSeq), true}
	}
	rp.reindex, s.LastSeq = true, length
	return o, errors.Join(tx.SaveSession(ctx, &s), tx.RemoveVectors(ctx, s), ingest.Refold(ctx, tx, s))
}

// refsOf names some of a session's events, in runs.
func refsOf(s store.Record, seqs []int) string {
	var refs []string
	for len(seqs) > 0 {
		n := 1
		for n < len(seqs) && seqs[n] == seqs[0]+n {
			n++
		}
		refs, seqs = append(refs, store.Stretch{From: seqs[0], To: seqs[n-1]}.Ref(s)), seqs[n:]
	}
	return strings.Join(refs, ", ")
}
