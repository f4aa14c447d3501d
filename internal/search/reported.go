package search

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// addReported adds an item of a session that has no events here. The work that it is part of stands in for the event that it rests on.
func (f *finding) addReported(ctx context.Context, s store.Record, item session.Item, hit Hit) error {
	works, err := f.Reader.WorksOf(ctx, f.scope, s)
	if err != nil || len(works) == 0 {
		return err
	}
	w := works[max(0, slices.IndexFunc(works, func(w session.Work) bool {
		return slices.ContainsFunc(w.Items, func(own session.Item) bool { return own.ID == item.ID })
	}))]
	q := f.query
	if len(q.Branches) > 0 && !slices.Contains(q.Branches, w.Branch) || w.Ended.Before(q.Since) || !q.Until.IsZero() && !w.Began.Before(q.Until) {
		return nil
	}
	added, err := f.add(ctx, s, session.Event{ID: item.Events[0], Time: w.Ended, Place: w.Place}, hit, item.Text)
	f.satisfied = f.satisfied || added
	return err
}
