package search

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

const (
	// stateWorks is how many of a branch's snapshots count as its state.
	stateWorks = 3
	// episodesPerHit bounds how many episodes are opened in vain. A word that
	// opens every session's first prompt is in all of them, and gives no hit from any.
	episodesPerHit = 10
)

// addCurated adds the items that have all of the query's words. Unless they
// were asked for alone, they leave half of the room to their evidence.
func (f *finding) addCurated(ctx context.Context, spans []store.Span, told []toldEpisode, candidates []candidate) error {
	room := f.query.Limit
	if f.query.Layer == "" {
		room -= room / 2
	}
	allowed := map[int64]store.Span{}
	for _, span := range spans {
		allowed[span.Row] = span
	}
	if f.wants(Memory) {
		if err := f.addMemories(ctx, room); err != nil {
			return err
		}
	}
	if f.wants(Episode) {
		if err := f.addDocs(ctx, room); err != nil {
			return err
		}
	}
	if f.wants(State) {
		if err := f.addState(ctx, allowed, room); err != nil {
			return err
		}
	}
	if f.wants(Episode) {
		return f.addEpisodes(ctx, allowed, told, candidates, room)
	}
	return nil
}

func (f *finding) addState(ctx context.Context, allowed map[int64]store.Span, room int) error {
	scope, q := f.Here, store.WorkQuery{AtLeast: session.Discussed, Limit: stateWorks}
	if q.Branches = f.query.Branches; q.Branches == nil {
		q.Branches = f.Project.NamesOf(f.Project.Branch())
	}
	if f.query.Layer == State && f.query.Branches == nil {
		const manyBranches = 100
		scope, q.Branches, q.Limit = f.scope, nil, manyBranches
	} else if !slices.ContainsFunc(slices.Collect(maps.Values(allowed)), func(s store.Span) bool { return f.isHere(s.Project) }) {
		return nil
	}
	works, err := f.Reader.Works(ctx, scope, q)
	for _, w := range works {
		items := slices.DeleteFunc(w.Items, func(item session.Item) bool { return f.termsIn(item.Text) < f.needed })
		if err != nil || len(items) == 0 {
			continue
		}
		var s store.Record
		if s, err = f.Reader.Session(ctx, w.Key); err == nil && allowed[s.Row].Row != 0 {
			err = f.addItems(ctx, s, items, State, room)
		}
	}
	return err
}

// toldEpisode is a current episode, with those of its items that have all of the terms that are needed.
type toldEpisode struct {
	number, row int64
	items       []int
}

func (f *finding) toldEpisodes(ctx context.Context) (told []toldEpisode, err error) {
	items := map[int64][]int{}
	for number, m := range f.episodes {
		if complete := f.completeItems(m.terms); len(complete) > 0 {
			items[number] = complete
		}
	}
	if len(items) == 0 {
		return nil, nil
	}
	rows, err := f.Reader.CurrentEpisodes(ctx, slices.Collect(maps.Keys(items)))
	for number, row := range rows {
		told = append(told, toldEpisode{number: number, row: row, items: items[number]})
	}
	return told, err
}

func (f *finding) addEpisodes(ctx context.Context, allowed map[int64]store.Span, told []toldEpisode, candidates []candidate, room int) error {
	if len(told) == 0 {
		return nil
	}
	best := map[int64]float32{}
	for _, c := range candidates {
		best[c.at[0]] = max(best[c.at[0]], c.score)
	}
	slices.SortFunc(told, func(a, b toldEpisode) int {
		return cmp.Or(cmp.Compare(best[b.row], best[a.row]), cmp.Compare(b.number, a.number))
	})
	told = slices.DeleteFunc(told, func(t toldEpisode) bool { return allowed[t.row].Row == 0 })
	for i, t := range told {
		if len(f.Hits) >= room || f.query.Layer == "" && i/episodesPerHit >= room {
			break
		}
		s, err := f.session(ctx, t.row)
		if err != nil {
			return err
		}
		if !f.scope.Hears(s.Audience) {
			continue // an episode tells of its whole session
		}
		episode, err := f.Reader.Episode(ctx, t.number)
		if err = f.despite(err); err != nil {
			return err
		}
		var found []session.Item
		for i, item := range episode.Items {
			if slices.Contains(t.items, i) {
				found = append(found, item)
			}
		}
		err = f.addItems(ctx, s, found, Episode, room)
		if err != nil {
			return err
		}
	}
	return nil
}

// completeItems returns the numbers of an episode's items that have all of the terms that are needed.
func (f *finding) completeItems(runs [][]index.Run) []int {
	for term, t := range f.asked.terms {
		if !t.Extra && len(runs[term]) == 0 {
			return nil
		}
	}
	var complete []int
	found := map[int]int{}
	for term, t := range f.asked.terms {
		for _, run := range runs[term] {
			run.Each(func(item, _ int, _ index.Shape) {
				if !t.Extra {
					if found[item]++; found[item] == f.needed {
						complete = append(complete, item)
					}
				}
			})
		}
	}
	return complete
}

// addItems adds a session's items while there is room. Decisions go first, as they have the reasons.
func (f *finding) addItems(ctx context.Context, s store.Record, items []session.Item, layer Layer, room int) error {
	for _, decisions := range []bool{true, false} {
		for _, item := range items {
			// The parts of a path or an error may all be in an item that has nothing to do with it.
			scattered := f.asked.punctuated && !strings.Contains(index.Normal(item.Text), f.asked.literal)
			if len(f.Hits) >= room || scattered || (item.Section == session.Decided) != decisions {
				continue
			}
			if err := f.addItem(ctx, s, item, layer); err != nil {
				return err
			}
		}
	}
	return nil
}

// addItem adds a curated hit, which stands in for the event that it rests on.
func (f *finding) addItem(ctx context.Context, s store.Record, item session.Item, layer Layer) error {
	if len(item.Events) == 0 || f.has(s.Key, item.Events[0]) || f.query.PerSession && f.has(s.Key, "") {
		return nil
	}
	hit := Hit{Kind: string(layer), Layer: layer, Role: Assistant}
	if item.Origin == session.FromOwner || item.Origin == session.FromPerson {
		hit.Role = User
	}
	if expired, err := f.Reader.HasExpired(ctx, s); err != nil {
		return err
	} else if expired || s.IsReported() {
		return f.addReported(ctx, s, item, hit)
	}
	// What was asked is the user's own message, and no more curated for being quoted.
	if item.Role == session.Goal && f.query.Layer == "" {
		return nil
	}
	sources, err := f.Reader.EventsNamed(ctx, f.scope, s, item.Events[0])
	if err != nil || len(sources) == 0 {
		return err
	}
	admitted, err := f.Reader.Admitted(ctx, f.scope, f.query.Filter, []store.Position{{s.Row, int64(sources[0].Seq)}})
	if err != nil || len(admitted) == 0 {
		return err
	}
	_, e, err := f.open(ctx, admitted[0])
	if err != nil || e.Seq == 0 {
		return err
	}
	added, err := f.add(ctx, s, e, hit, item.Text)
	f.satisfied = f.satisfied || added
	return err
}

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
