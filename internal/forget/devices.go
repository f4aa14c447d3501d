package forget

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
)

// An erasure reaches other devices as its tombstones. Each device works out for
// itself what rests on them, and announces by id whatever more it finds.

// Accept begins an erasure that another device has asked for. [Finish] ends it.
func Accept(ctx context.Context, tx *store.Tx, home config.Home, tombstones []store.Tombstone) error {
	g, err := tx.Graveyard(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, t := range tombstones {
		if t.Kind == store.OfSubject {
			ids = append(ids, t.Mark)
		}
	}
	// A memory is known by its words, under a key that is this store's own.
	memories, err := tx.MemoriesNamed(ctx, ids)
	for _, m := range memories {
		tombstones = append(tombstones, g.Memory(m.Text))
	}
	return errors.Join(err, chores{}.addTo(home), tx.Condemn(ctx, tombstones))
}

// findReports adds the sessions that are known from a report that is to go. With no archive to write
// them up from, they go whole, but take no memory along: their device may report what is left.
func (sv *survey) findReports(ctx context.Context) error {
	all, err := sv.AllReported(ctx)
	for _, reported := range all {
		s, err := sv.SessionAt(ctx, reported.Session)
		if err != nil {
			return err
		}
		goes := sv.losses[s.Row] != nil || sv.tombstones[store.Tombstone{Kind: store.OfRecord, Mark: reported.Sum}] || slices.Contains(sv.projects, reported.Project)
		if !goes && sv.secrets != nil {
			reports, reportsErr := sv.Reports(ctx, s)
			episodes, err := sv.Episodes(ctx, s)
			if err = errors.Join(reportsErr, err); err != nil {
				return err
			}
			goes = sv.holds(reports) || sv.holds(episodes)
		}
		if goes {
			l := sv.lossOf(s)
			l.whole, l.from = l.whole || s.LastSeq == 0, 0
		}
	}
	return err
}

// eraseRecords takes out of sync's records what the survey has found, and has that announced.
func (sv *survey) eraseRecords(ctx context.Context, er *store.Eraser) error {
	var gone []store.Tombstone
	for _, m := range sv.memories {
		gone = append(gone, store.Tombstone{Kind: store.OfSubject, Mark: m.ID})
	}
	for _, strike := range sv.strikes {
		gone = append(gone, store.Tombstone{Kind: store.OfSubject, Mark: strike.ID})
	}
	gone = slices.DeleteFunc(gone, func(t store.Tombstone) bool { return sv.tombstones[t] })
	losing := map[string]bool{}
	for _, l := range sv.losses {
		losing[store.SubjectOf(l.Key)] = true
	}
	if err := er.Bury(ctx, gone...); err != nil {
		return err
	}
	records, err := er.EraseRecords(ctx, losing)
	return errors.Join(err, er.Bury(ctx, records...), er.Announce(ctx, slices.Concat(gone, records)))
}
