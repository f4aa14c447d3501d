package replica

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// erasure asks every device to forget what some tombstones name. Those are ids and keyed hashes, never text.
type erasure struct {
	Tombstones []string `json:"tombstones"`
	// Devices were paired at the time. One that joins later keeps its own history of a forgotten project.
	Devices []stream.Key `json:"devices"`
}

// erasures is the subject of every erasure.
const erasures = "erasures"

// publishErasures runs before anything is taken, so that an erasure lists no device that has joined since.
func (r *Replica) publishErasures(ctx context.Context) error {
	if due, err := r.Store.Unsent(ctx, store.ErasureRecord, 1); err != nil || len(due) == 0 {
		return err
	}
	return r.step(ctx, nil, func(s *settling) error { return s.publishKind(ctx, store.ErasureRecord) })
}

func (s *settling) publishErasure(ctx context.Context, tombstones []string) error {
	value := erasure{tombstones, slices.Sorted(maps.Keys(s.roster))}
	return s.write(ctx, s.tx, store.ErasureRecord, "", []store.Entry{entryOf(stream.Record[erasure]{Subject: erasures, Value: value})})
}

func (s *settling) applyErasures(ctx context.Context, l store.Link, entries []store.Entry) error {
	author := s.roster[stream.Author(l.Stream)]
	var tombstones []store.Tombstone
	for _, e := range entries {
		// It is not cleaned: it holds no text, and redaction would take a hash for a secret.
		record, err := parse[erasure](e)
		named, malformed := parseTombstones(record.Value.Tombstones)
		for _, t := range named {
			if t.Kind != store.OfProject || author.LimitAt(l.Hash).Writes(t.Mark) && slices.Contains(record.Value.Devices, s.Key()) {
				tombstones = append(tombstones, t)
			}
		}
		if err = cmp.Or(err, malformed); err != nil {
			s.Refuse("part of an erasure from %s: %v", author.Name, err)
		}
	}
	return forget.Accept(ctx, s.tx, s.env.Home, tombstones)
}

// announceAgain puts back on the list every erasure in the streams, since nothing says which have reached all devices.
// A project's is left out: the next devices will have joined after it was forgotten.
func announceAgain(ctx context.Context, tx *store.Tx) error {
	editions, err := tx.Editions(ctx, store.ErasureRecord, []string{erasures}, false)
	for _, e := range editions[erasures] {
		record, _ := parse[erasure](e.Entry) // one that is malformed has been refused
		tombstones, _ := parseTombstones(record.Value.Tombstones)
		err = errors.Join(err, tx.Announce(ctx, slices.DeleteFunc(tombstones, func(t store.Tombstone) bool { return t.Kind == store.OfProject })))
	}
	return err
}

// parseTombstones returns those that are well formed, and an error if any is not.
func parseTombstones(texts []string) (tombstones []store.Tombstone, err error) {
	for _, text := range texts {
		if t, malformed := store.ParseTombstone(text); malformed != nil {
			err = malformed
		} else {
			tombstones = append(tombstones, t)
		}
	}
	return tombstones, err
}

func (r *Replica) finishErasure(ctx context.Context) error {
	err := forget.Finish(ctx, r.Store, r.env.Home)
	if errors.Is(err, forget.ErrPending) {
		r.Note("%v; the next command finishes it", err)
		return nil
	}
	return err
}
