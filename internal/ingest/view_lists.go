package ingest

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// These answer as the store does, with what the view has beyond it.

// eachFresh calls visit for each session that has more to say than its stored snapshots do.
func (v *View) eachFresh(ctx context.Context, visit func(*folded, digest.Outline)) error {
	for key := range v.fresh {
		out, spoken, err := v.Outline(ctx, key)
		if err != nil {
			return err
		}
		if spoken {
			visit(v.sessions[key], out)
		}
	}
	return nil
}

// IsAhead reports whether the view has, or may lack, anything that the stored snapshots do not show.
func (v *View) IsAhead(ctx context.Context) (bool, error) {
	ahead := v.Unread > 0
	err := v.eachFresh(ctx, func(*folded, digest.Outline) { ahead = true })
	return ahead, err
}

// Works is like [store.Reader.Works] in the view's scope.
func (v *View) Works(ctx context.Context, q store.WorkQuery) ([]session.Work, error) {
	limit := q.Limit
	q.Limit += len(v.fresh)
	works, err := v.Reader.Works(ctx, v.Scope, q)
	if err != nil {
		return nil, err
	}
	works = slices.DeleteFunc(works, func(w session.Work) bool { return v.fresh[w.Key] })
	err = v.eachFresh(ctx, func(f *folded, out digest.Outline) {
		for _, w := range out.Branches {
			if !f.Dropped && v.Scope.Covers(w.Place) && q.Matches(w) {
				works = slices.Insert(works, 0, w)
			}
		}
	})
	slices.SortStableFunc(works, func(a, b session.Work) int { return b.Ended.Compare(a.Ended) })
	return works[:min(limit, len(works))], err
}

// Index is like [store.Reader.Recent] in the view's scope.
func (v *View) Index(ctx context.Context, limit int) ([]session.IndexLine, error) {
	lines, err := v.Recent(ctx, v.Scope, limit)
	if err != nil {
		return nil, err
	}
	lines = slices.DeleteFunc(lines, func(line session.IndexLine) bool { return v.fresh[line.Key] })
	err = v.eachFresh(ctx, func(f *folded, out digest.Outline) {
		if w := out.Whole; v.Scope.Covers(w.Place) {
			lines = append(lines, session.IndexLine{
				Session: f.Session, Ref: f.Ref(), Project: w.Project, Branch: w.Branch,
				Objective: w.Objective, Outcome: w.Outcome, Files: w.TouchedFiles, Dropped: f.Dropped,
			})
		}
	})
	slices.SortStableFunc(lines, func(a, b session.IndexLine) int { return b.Ended.Compare(a.Ended) })
	return lines[:min(limit, len(lines))], err
}

// Places is like [store.Reader.Places] in the view's scope, but may name a branch twice.
func (v *View) Places(ctx context.Context) ([]session.Place, error) {
	places, err := v.Reader.Places(ctx, v.Scope)
	if err != nil {
		return nil, err
	}
	err = v.eachFresh(ctx, func(_ *folded, out digest.Outline) {
		for _, w := range out.Branches {
			if v.Scope.Covers(w.Place) {
				places = slices.Insert(places, 0, w.Place)
			}
		}
	})
	return places, err
}

// Latest returns all sessions in the view's scope, subagents too, newest first.
func (v *View) Latest(ctx context.Context) ([]store.Record, error) {
	records, err := v.Sessions(ctx, v.Scope)
	stored := map[session.Key]bool{}
	records = slices.DeleteFunc(records, func(s store.Record) bool {
		stored[s.Key] = true
		return v.unstored[s.Key] != nil
	})
	for key, events := range v.unstored {
		if stored[key] || slices.ContainsFunc(events, func(e session.Event) bool { return v.Scope.Covers(e.Place) }) {
			records = append(records, v.sessions[key].Record)
		}
	}
	slices.SortStableFunc(records, func(a, b store.Record) int { return b.Ended.Compare(a.Ended) })
	return records, err
}

// WasOn is like [store.Reader.WasOn] in the view's scope.
func (v *View) WasOn(ctx context.Context, s store.Record, branches []string) (bool, error) {
	on := func(e session.Event) bool {
		return v.Scope.Covers(e.Place) && (len(branches) == 0 || slices.Contains(branches, e.Branch))
	}
	if slices.ContainsFunc(v.unstored[s.Key], on) {
		return true, nil
	}
	return v.Reader.WasOn(ctx, v.Scope, s, branches)
}

// EventsFrom returns the events of a session that [View.Latest] gave, from a number to its last.
func (v *View) EventsFrom(ctx context.Context, s store.Record, from int) (events []session.Event, err error) {
	unstored := v.unstored[s.Key]
	err = v.Events(ctx, v.Scope, s, from, s.LastSeq-len(unstored), func(e session.Event) error {
		events = append(events, e)
		return nil
	})
	for _, e := range unstored {
		if e.Seq >= from && v.Scope.Covers(e.Place) {
			events = append(events, e)
		}
	}
	return v.standing(s.Key, events), err
}
