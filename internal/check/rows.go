package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/store"
)

func (x *examination) strays(ctx context.Context) error {
	strays, err := x.Strays(ctx)
	for _, row := range slices.Sorted(maps.Keys(strays)) {
		what := fmt.Sprintf("session number %d is missing, and has rows in %s", row, strings.Join(strays[row], ", "))
		x.found(Rows, "", what, func(ctx context.Context, rp *repair, tx *store.Tx) (outcome, error) {
			rp.reindex, rp.reread = true, true
			s, err := tx.Adopt(ctx, row, rp.indexed[row])
			if errors.Is(err, store.ErrNotFound) {
				return outcome{"nothing says which session it was; its rows are removed, and the transcripts read again", slices.Contains(strays[row], "blocks")}, nil
			} else if err != nil {
				return outcome{}, err
			}
			return outcome{text: "it is " + s.Ref() + ", which is listed again"}, ingest.Refold(ctx, tx, s)
		})
	}
	return err
}

// remedy is what becomes of a table's row that cannot be read.
type remedy struct {
	part Part
	noun string
	outcome
}

func remedyFor(table string) remedy {
	rebuilt, removed := outcome{text: "made again from the archive"}, outcome{"removed, since nothing else has it", true}
	if r, known := map[string]remedy{
		"digests":       {Digest, "its digest", rebuilt},
		"snapshots":     {Snapshot, "a snapshot", rebuilt},
		"fixes":         {Snapshot, "a past fix", rebuilt},
		"episodes":      {Episode, "an episode", rebuilt},
		"log":           {Snapshot, "an entry of the log", rebuilt},
		"compressions":  {Episode, "what a model wrote of it", outcome{"removed; baton close has it written anew", true}},
		"remnants":      {Episode, "the account of its expired events", removed},
		"reports":       {Sync, "another device's report of it", removed},
		"reviews":       {Snapshot, "its mark as reviewed", removed},
		"injections":    {Rows, "the record of what it was given", removed},
		"memories":      {Memory, "the memory", removed},
		"strikes":       {Memory, "the struck line", removed},
		"memos":         {Rows, "an adviser's memo", removed},
		"consultations": {Rows, "the consultation", removed},
		"members":       {Rows, "the hub's member", outcome{"removed; baton members add admits them again", true}},
		"sessions":      {Snapshot, "its list of files", rebuilt},
		"replica":       {Sync, "a note of sync's", outcome{text: "the next sync makes it again"}},
	}[table]; known {
		return r
	}
	return remedy{Rows, "a row of " + table, removed}
}

func (x *examination) badRows(ctx context.Context) error {
	rows, err := x.BadRows(ctx)
	for _, row := range rows {
		s, err := store.OrZero(x.SessionAt(ctx, row.Session))
		if err != nil {
			return err
		}
		ref, subject := fmt.Sprint(row.Key), fmt.Sprint(row.Key)
		if s.Row != 0 {
			ref, subject = s.Ref(), store.SubjectOf(s.Key)
		}
		r := remedyFor(row.Table)
		if row.Superseded {
			r.outcome = outcome{"removed: it told of an earlier close, and only the last can be made again", true}
		}
		x.found(r.part, ref, r.noun+" cannot be read", func(ctx context.Context, rp *repair, tx *store.Tx) (outcome, error) {
			rp.reindex = rp.reindex || row.Table == "episodes"
			err := tx.RemoveBadRow(ctx, row)
			if row.Table == "memories" || row.Table == "strikes" || row.Table == "reports" {
				synced, syncErr := tx.Reapply(ctx, subject)
				if err = errors.Join(err, syncErr); synced {
					r.outcome = outcome{text: "the next sync takes it from its record again"}
				}
			}
			if row.Table == "digests" && s.Row != 0 {
				err = errors.Join(err, ingest.Refold(ctx, tx, s))
			}
			return r.outcome, errors.Join(err, tx.SetStage(ctx, s.Key, store.Archived))
		})
	}
	if err != nil {
		return err
	}
	misfiled, err := x.Misfiled(ctx)
	for _, m := range misfiled {
		x.found(Memory, m.ID, "it is filed under another project, audience or status than its own", func(ctx context.Context, _ *repair, tx *store.Tx) (outcome, error) {
			return outcome{text: "filed anew"}, tx.SaveMemory(ctx, m)
		})
	}
	return err
}

func (x *examination) vectors(ctx context.Context) error {
	rows, err := x.BadVectors(ctx)
	for _, row := range rows {
		s, err := x.SessionAt(ctx, row)
		if err != nil {
			return err
		}
		x.found(Vector, s.Ref(), "its vectors are malformed", func(ctx context.Context, _ *repair, tx *store.Tx) (outcome, error) {
			return outcome{text: "removed; the next turn, or baton embed, makes them again"}, tx.RemoveVectors(ctx, s)
		})
	}
	return err
}

func (x *examination) chains(ctx context.Context) error {
	breaks, err := replica.Audit(ctx, x.Reader)
	for _, b := range breaks {
		x.found(Sync, b.Ref, b.What, func(ctx context.Context, _ *repair, tx *store.Tx) (o outcome, err error) {
			o.text, err = b.Mend(ctx, tx)
			return o, err
		})
	}
	return err
}
