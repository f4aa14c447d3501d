package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// widestGap bounds the numbers that are left unused among the events of one call. Each takes a row, and a teammate's record may ask for any.
const widestGap = 100_000

// Restore archives clean events that another store has already placed and numbered. They keep their
// numbers where they can, so that REFs hold. What is forgotten or excluded here stays out.
// whole is set if the session is new here, and got every event. Follow it with [Ingester.Outline].
func (in *Ingester) Restore(ctx context.Context, tx *store.Tx, s store.Record, events []session.Event) (_ store.Record, whole bool, err error) {
	f, err := loadToChange(ctx, tx.Reader, s.Key)
	if err != nil {
		return s, false, err
	}
	part, isNew := &agent.Part{Session: s.Session, Events: slices.Clone(events)}, f.Row == 0
	due, err := in.sift(ctx, tx.Reader, f, part)
	if err == nil {
		err = tx.Bury(ctx, due...)
	}
	if err == nil {
		part.Events, _, err = tx.Unseen(ctx, f.Key, part.Events)
	}
	if err != nil {
		return s, false, err
	}
	var kept, numbered []session.Event
	padTo := func(seq int) {
		for f.LastSeq < seq && seq-f.LastSeq+len(numbered)-len(kept) < widestGap {
			f.LastSeq++
			numbered = append(numbered, session.Event{Seq: f.LastSeq})
		}
	}
	if isNew {
		f.Began, f.Ended = s.Began, s.Ended // stubs do not tell
	}
	for _, e := range part.Events {
		if !in.policy.Allows(e.Dir, e.Root) {
			in.withheld++
			continue
		} else if hide(in.graveyard, &e); in.graveyard.Covers(e) {
			continue
		}
		padTo(e.Seq - 1)
		e = f.add(e)
		kept, numbered = append(kept, e), append(numbered, e)
	}
	if in.report.Withheld = in.withheld; len(kept) == 0 {
		return f.Record, false, nil
	}
	if whole = isNew && len(kept) == len(events); !whole {
		part.Session.Title = "" // it may sum up what stayed out
	}
	if f.describe(part.Session, ""); isNew {
		f.Transcript, f.Archived = s.Transcript, s.Archived
		padTo(s.LastSeq)
	}
	f.Stage = store.Archived
	in.graveyard.Secrets.Hide(&f.Record)
	if err := tx.SaveSession(ctx, &f.Record); err != nil {
		return s, false, err
	}
	in.count(f, kept)
	return f.Record, whole, errors.Join(tx.Append(ctx, f.Record, numbered), tx.SaveDigest(ctx, f.Record, digest.Version, f.digest))
}

// RestoreMemory adds a memory that the store lacks.
func (in *Ingester) RestoreMemory(ctx context.Context, tx *store.Tx, m session.Memory) error {
	if _, err := tx.Memory(ctx, store.Everywhere(), m.ID); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	in.report.Memories++
	return tx.SaveMemory(ctx, m)
}
