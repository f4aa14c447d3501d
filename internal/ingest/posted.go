package ingest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Post archives events that were sent to a hub for a project, and returns how many were new. The folders
// that they name are on another machine, so nothing is read from this one. Follow it with [OutlineIn].
func Post(ctx context.Context, tx *store.Tx, p project.Project, part *agent.Part, open bool, now time.Time) (int, error) {
	in := &Ingester{folder: &folder{places: newPlaces("")}, touched: map[session.Key]bool{}}
	in.places.given = p
	cleanPart(part)
	from := &unreadFile{modified: now}
	f, err := in.append(ctx, tx, part, from)
	// A retry that comes late must not open a session again.
	if err != nil || f.Row == 0 || f.Open == open || open && in.report.Events == 0 {
		return in.report.Events, cmp.Or(err, tx.CatchUp(ctx))
	}
	moment := session.Ended
	if open {
		moment = session.TurnEnded
	}
	_, err = in.append(ctx, tx, &agent.Part{Session: part.Session, Events: []session.Event{Observation(moment, p)}}, from)
	return in.report.Events, cmp.Or(err, tx.CatchUp(ctx))
}

// gapsOf returns when capture was off in a session. What is posted has passed no home that could say so.
func (fo *folder) gapsOf(agentName, id string) (config.Gaps, error) {
	if fo.env.Home == "" {
		return config.Gaps{}, nil
	}
	return config.SessionGaps(fo.env.Home, agentName, id)
}

// inGiven returns the place of an event in the project that it was posted to. The session's first folder counts as the top.
func (ps *places) inGiven(e session.Event, last session.Place) session.Place {
	return session.Place{
		Project: ps.given.Key, Audience: session.OwnerOnly, Branch: cmp.Or(e.Branch, switchedTo(e), last.Branch),
		Root: cmp.Or(last.Root, e.Dir), Dir: cmp.Or(e.Dir, last.Dir),
	}
}

// OutlineIn is [Ingester.Outline] within a transaction, for the sessions of a scope. It returns those that it has outlined.
func OutlineIn(ctx context.Context, tx *store.Tx, scope store.Scope) (outlined []store.Record, err error) {
	in := &Ingester{}
	// Outlining a subagent puts its parent back in the queue.
	for {
		due, err := tx.SessionsAt(ctx, store.Archived)
		due = slices.DeleteFunc(due, func(s store.Record) bool { return !scope.Covers(session.Place{Project: s.Project}) })
		if err != nil || len(due) == 0 {
			return outlined, err
		}
		if _, err := in.outlineAll(ctx, tx, due); err != nil {
			return nil, err
		}
		outlined = append(outlined, due...)
	}
}
