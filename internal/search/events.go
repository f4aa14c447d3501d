package search

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// mostRead bounds the events that are opened to look for a phrase.
const mostRead = 2000

// addEvents takes candidates in order of their scores until the results are full.
func (f *finding) addEvents(ctx context.Context, candidates []candidate) error {
	phrases := f.asked.phrases
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		return c.known && f.query.Role != "" && roleOfClass(c.class) != f.query.Role || len(phrases) > 0 && c.own == 0
	})
	if err := f.liftLiterals(ctx, candidates); err != nil {
		return err
	}
	read := 0
	for batch := 2*min(f.query.Limit, len(candidates)) + 8; len(candidates) > 0 && len(f.Hits) < f.query.Limit; batch *= 4 {
		best := takeBest(&candidates, batch)
		positions, complete := make([]store.Position, len(best)), map[store.Position]bool{}
		for i, c := range best {
			positions[i], complete[c.at] = c.at, c.complete
		}
		positions, err := f.Reader.Admitted(ctx, f.scope, f.query.Filter, positions)
		if err != nil {
			return err
		}
		for _, at := range positions {
			if len(f.Hits) >= f.query.Limit {
				return nil
			} else if read++; read > mostRead && len(phrases) > 0 {
				f.note(fmt.Sprintf("The phrase was looked for in the best %d messages only.", mostRead))
				return nil
			}
			added, err := f.addEvent(ctx, at)
			if err != nil {
				return err
			}
			f.satisfied = f.satisfied || added && complete[at]
		}
	}
	return nil
}

// liftLiterals puts first the events that have the query just as it was typed, as a path or an error is.
func (f *finding) liftLiterals(ctx context.Context, candidates []candidate) error {
	const mostTried, bonus = 24, 10
	literal := f.asked.literal
	if literal == "" {
		return nil
	}
	complete := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !c.complete })
	lifts := map[store.Position]float32{}
	for _, c := range takeBest(&complete, mostTried) {
		_, e, err := f.open(ctx, c.at)
		if err != nil {
			return err
		}
		if f.tried[c.at] = e; strings.Contains(index.Normal(e.Searchable()), literal) {
			lifts[c.at] = bonus
		}
	}
	for i, c := range candidates {
		if c.complete {
			candidates[i].score += 1 + lifts[c.at]
		}
	}
	return nil
}

func (f *finding) session(ctx context.Context, row int64) (s store.Record, err error) {
	s, known := f.records[row]
	if !known {
		s, err = f.Reader.SessionAt(ctx, row)
		f.records[row] = s
	}
	return s, err
}

// open returns an event with its session. One that is out of scope is empty.
func (f *finding) open(ctx context.Context, at store.Position) (store.Record, session.Event, error) {
	s, err := f.session(ctx, at[0])
	if e, tried := f.tried[at]; err != nil || tried {
		return s, e, err
	}
	e, err := store.OrZero(f.Reader.Event(ctx, f.scope, s, int(at[1])))
	return s, e, f.despite(err)
}

func (f *finding) addEvent(ctx context.Context, at store.Position) (added bool, err error) {
	if s, err := f.session(ctx, at[0]); err != nil || f.query.PerSession && f.has(s.Key, "") {
		return false, err
	}
	s, e, err := f.open(ctx, at)
	if err != nil || f.has(s.Key, e.ID) {
		return false, err
	}
	return f.add(ctx, s, e, Hit{Kind: string(e.Kind), Layer: Artifact, Role: roleOf(e)}, e.Searchable())
}

func roleOf(e session.Event) Role {
	switch {
	case e.Kind == session.Call, e.Origin == session.FromTool:
		return Tool
	case e.Kind == session.Prompt, e.Kind == session.Answer:
		return User
	default:
		return Assistant
	}
}

func roleOfClass(class index.Class) Role {
	switch class {
	case index.Prompt:
		return User
	case index.Command, index.Output:
		return Tool
	default:
		return Assistant
	}
}
