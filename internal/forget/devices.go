package forget

import (
	"context"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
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

// unseenEdits names the conflicting edits of a memory, which another device may
// have kept under new ids. Once one is here, the user knows it as a memory of its own.
func unseenEdits(ctx context.Context, r store.Reader, m session.Memory) ([]store.Tombstone, error) {
	all, err := r.Memories(ctx, store.Everywhere(), "")
	if err != nil || slices.ContainsFunc(all, func(other session.Memory) bool { return other.EditOf == m.ID }) {
		return nil, err
	}
	return []store.Tombstone{store.EditsOf(m.ID)}, nil
}

// takesEdit reports whether a memory is an unseen edit of one that goes, or has the words of a kept edit of it that goes.
func (sv *survey) takesEdit(m session.Memory) bool {
	return sv.tombstones[store.EditsOf(m.EditOf)] || sv.tombstones[store.Tombstone{Kind: store.OfSubject, Mark: memory.IDFor(m)}]
}

// recordsOf returns tombstones for the records that hold a memory.
func (sv *survey) recordsOf(ctx context.Context, m session.Memory) (names []store.Tombstone, err error) {
	all, allErr := sv.Editions(ctx, store.MemoryRecord, []string{m.ID, m.EditOf}, false)
	applied, err := sv.Editions(ctx, store.MemoryRecord, []string{m.ID}, true)
	// A memory that arrives with an erasure of its words was remembered again. The copy here goes, but not the original.
	if arriving := len(all[m.ID]) > len(applied[m.ID]); !arriving || !sv.secrets.Holds(m.Text) {
		names = append(names, store.Tombstone{Kind: store.OfSubject, Mark: m.ID})
	}
	// A kept edit was first written under the id of the memory that it is an edit of, and so were those that led to it.
	for _, e := range all[m.EditOf] {
		text := gjson.Get(e.Payload, "value.text").Str
		if memory.IDFor(session.Memory{ID: m.EditOf, Project: e.Project, Text: text}) == m.ID {
			names = append(names, store.Tombstone{Kind: store.OfRecord, Mark: e.Sum})
			for _, sum := range gjson.Get(e.Payload, "seen").Array() {
				names = append(names, store.Tombstone{Kind: store.OfRecord, Mark: sum.Str})
			}
		}
	}
	return names, errors.Join(allErr, err)
}

// eraseRecords takes out of sync's records what the survey has found, and has that announced.
func (sv *survey) eraseRecords(ctx context.Context, er *store.Eraser) error {
	shared, err := sv.retract(ctx, er)
	if err != nil {
		return err
	}
	var gone []store.Tombstone
	for _, m := range sv.memories {
		names, err := sv.recordsOf(ctx, m)
		if err != nil {
			return err
		}
		gone = append(gone, names...)
	}
	for _, strike := range sv.strikes {
		gone = append(gone, store.Tombstone{Kind: store.OfSubject, Mark: strike.ID})
	}
	if sv.by.isTeammate() {
		gone = append(gone, shared...)
	} else {
		gone = slices.DeleteFunc(gone, func(t store.Tombstone) bool { return sv.tombstones[t] })
	}
	losing := map[string]bool{}
	for _, l := range sv.losses {
		losing[store.SubjectOf(l.Key)] = true
	}
	if err := er.Bury(ctx, gone...); err != nil {
		return err
	}
	records, err := er.EraseRecords(ctx, losing)
	// A paired device would obey in all its projects, so it hears of a teammate's erasure only from the hub.
	if err = errors.Join(err, er.Bury(ctx, records...)); err != nil || sv.by.isTeammate() {
		return err
	}
	return er.Announce(ctx, slices.Concat(gone, records))
}
