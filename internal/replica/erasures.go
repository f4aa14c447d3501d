package replica

import (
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

// publishErasures runs before anything is taken, so that an erasure lists no device that has joined since.
func (r *Replica) publishErasures(ctx context.Context) error {
	if due, err := r.Store.Unsent(ctx, store.ErasureRecord, 1); err != nil || len(due) == 0 {
		return err
	}
	return r.step(ctx, nil, func(s *settling) error { return s.publishKind(ctx, store.ErasureRecord) })
}

func (s *settling) publishErasure(ctx context.Context, tombstones []string) error {
	value := erasure{tombstones, slices.Sorted(maps.Keys(s.roster))}
	return s.write(ctx, s.tx, store.ErasureRecord, "", []store.Entry{entryOf(stream.Record[erasure]{Subject: "erasures", Value: value})})
}

func (s *settling) applyErasures(ctx context.Context, l store.Link, entries []store.Entry) error {
	author := s.roster[stream.Author(l.Stream)]
	var tombstones []store.Tombstone
	for _, e := range entries {
		// It is not cleaned: it holds no text, and redaction would take a hash for a secret.
		record, err := parse[erasure](e)
		for _, text := range record.Value.Tombstones {
			t, malformed := store.ParseTombstone(text)
			switch {
			case malformed != nil:
				err = malformed
			case t.Kind != store.OfProject || author.LimitAt(l.Hash).Writes(t.Mark) && slices.Contains(record.Value.Devices, s.Key()):
				tombstones = append(tombstones, t)
			}
		}
		if err != nil {
			s.Refuse("part of an erasure from %s: %v", author.Name, err)
		}
	}
	return forget.Accept(ctx, s.tx, s.env.Home, tombstones)
}

func (r *Replica) finishErasure(ctx context.Context) error {
	err := forget.Finish(ctx, r.Store, r.env.Home)
	if errors.Is(err, forget.ErrPending) {
		r.Note("%v; the next command finishes it", err)
		return nil
	}
	return err
}
