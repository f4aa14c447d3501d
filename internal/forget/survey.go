package forget

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// survey is all that some tombstones take with them.
type survey struct {
	store.Reader
	by         asker
	tombstones map[store.Tombstone]bool
	projects   []string
	secrets    *redact.Forgotten
	// spelled holds the secrets as the archive has them.
	spelled map[string]bool
	said    passages

	losses   map[int64]*loss
	memories []session.Memory
	strikes  []session.Strike
	consults consults
}

// loss is what one session loses. Even one that loses no event is written up again.
type loss struct {
	store.Record
	// whole is set if the session goes, and barred if its later turns are kept out too.
	whole, barred bool
	// untitled is set if its title may sum up something that goes.
	untitled bool
	// erased and reworded hold the numbers of the events that go, and of those that lose a secret.
	erased, reworded map[int]bool
	// ids gives the id of each of those events, and says whether it goes.
	ids map[string]bool
	// from is the first event whose account changes.
	from int
	// toldIn lists the projects whose teams have been told which of its events go.
	toldIn []string
}

func surveyOf(ctx context.Context, r store.Reader, tombstones []store.Tombstone, by asker) (sv *survey, err error) {
	sv = &survey{Reader: r, by: by, tombstones: map[store.Tombstone]bool{}, spelled: map[string]bool{}, said: passages{}, losses: map[int64]*loss{}}
	var marks [][]byte
	for _, t := range tombstones {
		switch sv.tombstones[t] = true; t.Kind {
		case store.OfSecret, store.OfWords:
			marks = append(marks, []byte(t.Mark))
		case store.OfProject:
			sv.projects = append(sv.projects, t.Mark)
		}
	}
	if sv.secrets, err = redact.NewForgotten(marks); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{sv.findEvents, sv.findSessions, sv.findSecrets, sv.findStubs, sv.findKin, sv.readErased, sv.findMemories, sv.findConsults, sv.findReports} {
		if err := cmp.Or(step(ctx), sv.confine(ctx)); err != nil {
			return nil, err
		}
	}
	return sv, nil
}

func (sv *survey) lossOf(s store.Record) *loss {
	if sv.losses[s.Row] == nil {
		sv.losses[s.Row] = &loss{Record: s, erased: map[int]bool{}, reworded: map[int]bool{}, ids: map[string]bool{}, from: s.LastSeq + 1}
	}
	return sv.losses[s.Row]
}

func (sv *survey) lossAt(ctx context.Context, row int64) (*loss, error) {
	if l := sv.losses[row]; l != nil {
		return l, nil
	}
	s, err := sv.SessionAt(ctx, row)
	if err != nil {
		return nil, err
	}
	return sv.lossOf(s), nil
}

func (sv *survey) inOrder() []*loss {
	return slices.SortedFunc(maps.Values(sv.losses), func(a, b *loss) int { return cmp.Or(a.Began.Compare(b.Began), cmp.Compare(a.Row, b.Row)) })
}

func (sv *survey) findEvents(ctx context.Context) error {
	for t := range sv.tombstones {
		if t.Kind != store.OfEvent && t.Kind != store.OfProject && t.Kind != store.OfContact {
			continue
		}
		positions, err := sv.PositionsOf(ctx, t)
		if err != nil {
			return err
		}
		for _, p := range positions {
			l, err := sv.lossAt(ctx, p[0])
			if err != nil {
				return err
			}
			l.erased[int(p[1])], l.from, l.untitled = true, min(l.from, int(p[1])), true
			// The very name and key of a direct chat are the contact's.
			l.whole = l.whole || t.Kind == store.OfContact && l.Type == session.DirectChat
		}
	}
	for _, l := range sv.losses {
		projects, err := sv.ProjectsOf(ctx, l.Record)
		if err != nil {
			return err
		}
		l.whole = l.whole || len(sv.projects) > 0 && !slices.ContainsFunc(projects, func(project string) bool { return !slices.Contains(sv.projects, project) })
	}
	return nil
}

func (sv *survey) findSessions(ctx context.Context) error {
	named := slices.ContainsFunc(slices.Collect(maps.Keys(sv.tombstones)), func(t store.Tombstone) bool { return t.Kind == store.OfSession })
	if !named && sv.secrets == nil {
		return nil
	}
	sessions, err := sv.Sessions(ctx, store.Everywhere())
	for _, s := range sessions {
		// A key cannot be changed, since every event's identity rests on it.
		if sv.tombstones[store.SessionTombstone(store.OfSession, s.Key)] || sv.secrets.Holds(s.ID) || sv.secrets.Holds(s.Source) {
			err = cmp.Or(err, sv.bar(ctx, s))
		} else if copied := s; sv.holds(&copied) {
			sv.lossOf(s).from = 0
		}
	}
	return err
}

// bar takes a session whole, with its subagents and theirs.
func (sv *survey) bar(ctx context.Context, s store.Record) error {
	l := sv.lossOf(s)
	if l.barred {
		return nil
	}
	l.whole, l.barred = true, true
	subagents, err := sv.Subagents(ctx, s.Key)
	for _, sub := range subagents {
		err = cmp.Or(err, sv.bar(ctx, sub))
	}
	return err
}

func (sv *survey) findSecrets(ctx context.Context) error {
	if sv.secrets == nil {
		return nil
	}
	type hit struct {
		row int64
		seq int
		id  string
	}
	var hits []hit
	err := sv.Grep(ctx, sv.secrets.Holds, func(row int64, e session.Event) {
		id, hidden := e.ID, sv.secrets.Hide(&e)
		if len(hidden) > 0 || sv.secrets.Holds(string(e.Audience)) {
			hits = append(hits, hit{row, e.Seq, id})
		}
		for _, spelling := range hidden {
			sv.spelled[spelling] = true
		}
	})
	for _, h := range hits {
		l, err := sv.lossAt(ctx, h.row)
		if err != nil {
			return err
		}
		l.reworded[h.seq], l.ids[h.id], l.from = true, false, min(l.from, h.seq)
	}
	return err
}

// findKin adds parents, whose accounts include their subagents' work, and forks, whose titles are of the history that they share.
func (sv *survey) findKin(ctx context.Context) error {
	for queue := sv.inOrder(); len(queue) > 0; queue = queue[1:] {
		l := queue[0]
		parent, err := store.OrZero(sv.Session(ctx, session.Key{Agent: l.Agent, Source: l.Source, ID: l.Parent}))
		if err != nil {
			return err
		}
		if l.Parent != "" && parent.Row != 0 {
			sv.lossOf(parent).from = 0
		}
		if !l.whole && !l.untitled {
			continue
		}
		forks, err := sv.Forks(ctx, l.Key)
		if err != nil {
			return err
		}
		for _, s := range forks {
			if fork := sv.lossOf(s); !fork.untitled {
				fork.untitled, fork.from, queue = true, 0, append(queue, fork)
			}
		}
	}
	return nil
}

// readErased notes the ids and the words of the events that go.
func (sv *survey) readErased(ctx context.Context) error {
	for _, l := range sv.losses {
		// A project's words are too many to hold, and its memories go with it.
		if l.whole && !l.barred || !l.whole && len(l.erased) == 0 {
			continue
		}
		if err := sv.Events(ctx, store.Everywhere(), l.Record, 1, l.LastSeq, func(e session.Event) error {
			if l.whole || l.erased[e.Seq] {
				if l.ids[e.ID] = true; e.Origin != session.FromTool || !l.whole {
					sv.said.add(e.Text, e.Time)
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}
