package why

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// turnsShown is how many turns of a session are told: its first, and its last ones.
const turnsShown = 3

// history is all that a session changed, and the part of it that bears on the question.
type history struct {
	record  store.Record
	trail   *digest.Trail
	edits   []*digest.Edit
	commits []*digest.Commit
	// summary is what a model has said of it, and prompts then has the number of each prompt.
	summary []told
	prompts []int

	// match is the first, and so the surest, way in which something was picked.
	match  Match
	picked map[*digest.Edit]bool
	made   []*digest.Commit
}

func (h *history) pick(e *digest.Edit, how Match) { h.picked[e], h.match = true, cmp.Or(h.match, how) }

func (q *inquiry) load(ctx context.Context, record store.Record) (*history, error) {
	trail, err := q.trailOf(ctx, record)
	if err != nil {
		return nil, err
	}
	subagents, err := q.reader.Subagents(ctx, record.Key)
	if err != nil {
		return nil, err
	}
	for _, s := range subagents {
		sub, err := q.trailOf(ctx, s)
		if err != nil {
			return nil, err
		}
		trail.Absorb(sub)
	}
	h := &history{record: record, trail: trail, picked: map[*digest.Edit]bool{}}
	h.edits, h.commits = trail.Changes()
	return h, q.loadSummary(ctx, h)
}

func (q *inquiry) trailOf(ctx context.Context, record store.Record) (*digest.Trail, error) {
	trail := digest.NewTrail(record.Key)
	err := q.reader.EventsAndStubs(ctx, q.scope, record, 1, math.MaxInt, func(e session.Event) error {
		if e.IsStub() {
			q.note(fmt.Sprintf("Session %s may bear on it, but events of that are no longer in the archive: baton show %[1]s", record.Ref()))
		} else {
			trail.Add(e)
		}
		return nil
	})
	if errors.Is(err, store.ErrDamaged) {
		q.note("Some events are left out, since " + err.Error())
	}
	return trail, store.Despite(err)
}

func (q *inquiry) loadAll(ctx context.Context, traces store.Traces) ([]*history, error) {
	records, err := q.reader.SessionsWith(ctx, q.scope, traces)
	histories := make([]*history, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		histories[i], err = q.load(ctx, records[i])
	}
	return histories, err
}

// tell puts the sessions that matched into the answer. They are given newest first.
func (q *inquiry) tell(histories []*history, hint string) {
	for _, h := range slices.Backward(histories) {
		if h.match != "" {
			q.Sessions = append(q.Sessions, h.session(hint))
		}
	}
	slices.SortStableFunc(q.Sessions, func(a, b Session) int { return a.Time.Compare(b.Time) })
	if extra := len(q.Sessions) - q.limit; extra > 0 {
		q.Sessions, q.More = q.Sessions[extra:], true
	}
}

func (h *history) session(hint string) Session {
	s := Session{Key: h.record.Key, Ref: h.record.Ref(), Match: h.match, Turns: []Turn{}}
	edits := slices.DeleteFunc(slices.Clone(h.edits), func(e *digest.Edit) bool { return !h.picked[e] })
	if n := len(edits); n > 0 {
		s.Time, s.Branch = edits[n-1].Time, branchOf(edits[n-1])
	} else {
		s.Time, s.Branch = h.made[0].Time, h.made[0].Branch
	}
	s.Summary = append([]Quote{}, h.summaryOf(edits)...)
	rationales := h.trail.Explain(edits, h.made, hint)
	if s.Omitted = max(0, len(rationales)-turnsShown); s.Omitted > 0 {
		rationales = slices.Delete(rationales, 1, 1+s.Omitted)
	}
	for _, r := range rationales {
		s.Turns = append(s.Turns, turnOf(r))
	}
	return s
}

func turnOf(r digest.Rationale) Turn {
	t := Turn{Asked: quotes(r.Asked), Reasons: quotes(r.Reasons), Edits: []Edit{}, Commits: []Commit{}}
	for _, e := range r.Edits {
		if !slices.ContainsFunc(t.Edits, func(other Edit) bool { return other.File == e.File }) {
			t.Edits = append(t.Edits, Edit{File: e.File, Ref: refOf(e.Mark)})
		}
	}
	for _, c := range r.Commits {
		made := Commit{Subject: c.Subject, Ref: refOf(c.Mark)}
		if n := len(c.Hashes); n > 0 {
			made.Hash = c.Hashes[n-1]
		}
		t.Commits = append(t.Commits, made)
	}
	return t
}

func quotes(said []digest.Quote) []Quote {
	all := []Quote{}
	for _, q := range said {
		all = append(all, Quote{Text: q.Text, Ref: refOf(q.Mark)})
	}
	return all
}

func refOf(m digest.Mark) string { return m.Session.Ref() + ":" + strconv.Itoa(m.Seq) }
