package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Line returns the line of a session's snapshots that has an id, as a strike that is yet to be made.
// A session that took up another's request is told with lines of that one, so its project's latest are looked in too.
func Line(ctx context.Context, r store.Reader, scope store.Scope, s store.Record, id string) (session.Strike, error) {
	works, err := r.WorksOf(ctx, scope, s)
	if err != nil {
		return session.Strike{}, err
	}
	if line, found := lineIn(works, id); found {
		return line, nil
	}
	if scope.Covers(session.Place{Project: s.Project, Audience: s.Audience}) {
		scope.AllProjects, scope.Projects = false, []string{s.Project}
		if works, err = r.Works(ctx, scope, store.WorkQuery{Until: s.Ended, Limit: recentWorks}); err != nil {
			return session.Strike{}, err
		}
	}
	if line, found := lineIn(works, id); found {
		return line, nil
	}
	return session.Strike{}, fmt.Errorf("that line is %w in session %s, which may have gone on since", store.ErrNotFound, s.Ref())
}

func lineIn(works []session.Work, id string) (session.Strike, bool) {
	for _, w := range works {
		if i := slices.IndexFunc(w.Items, func(item session.Item) bool { return item.ID == id }); i >= 0 {
			return strikeOn(w, w.Items[i]), true
		}
	}
	return session.Strike{}, false
}

func strikeOn(w session.Work, line session.Item) session.Strike {
	line.From = &w.Key
	return session.Strike{Project: w.Project, Audience: w.Audience, Branch: w.Branch, Line: line}
}

// Gap is like [Line], for a line that a work lacks.
func Gap(w session.Work, section session.Section) (session.Strike, error) {
	line := session.Item{Section: section, Status: session.Open, Events: []string{}}
	switch section {
	case session.Happened, session.Decided:
		line.Status = session.Done
	case session.Next:
		line.Role = session.IfUnmerged
	case session.InProgress, session.Questions:
	default:
		return session.Strike{}, fmt.Errorf("%w: %q is no heading of a handoff; there are %s, %s, %s, %s and %s", ErrUnfit, section,
			session.Happened, session.InProgress, session.Decided, session.Next, session.Questions)
	}
	return strikeOn(w, line), nil
}

// Correct takes a [Line] out, and puts in its place, or into a [Gap], the reviewer's own words, if there are any.
func (p Reviewer) Correct(ctx context.Context, tx *store.Tx, s session.Strike, words string) (_ session.Strike, err error) {
	if strings.TrimSpace(words) != "" || s.Line.Text == "" {
		if s.Instead, err = sayable(ctx, tx, words); err != nil {
			return s, err
		}
	}
	// Corrections take effect in the order of their times, of which the store keeps milliseconds.
	earlier, err := tx.Strikes(ctx, store.Scope{Projects: []string{s.Project}, Audience: s.Audience})
	if err != nil {
		return s, err
	}
	if retried, err := p.hasAdded(ctx, tx.Reader, s, earlier); err != nil || retried.ID != "" {
		return retried, err
	}
	s.ID, s.Status, s.By, s.Time = newID(strikePrefix), session.Struck, p.Name, p.Now.UTC()
	if n := len(earlier); n > 0 && s.Time.Sub(earlier[n-1].Time) < time.Millisecond {
		s.Time = earlier[n-1].Time.Add(time.Millisecond)
	}
	return s, saveStrike(ctx, tx, s)
}

// hasAdded returns the correction by which the reviewer has filled a gap with the same words, if its line still stands.
func (p Reviewer) hasAdded(ctx context.Context, r store.Reader, gap session.Strike, earlier []session.Strike) (session.Strike, error) {
	if gap.Line.ID != "" {
		return session.Strike{}, nil
	}
	record, err := r.Session(ctx, *gap.Line.From)
	if err != nil {
		return session.Strike{}, err
	}
	works, err := r.WorksOf(ctx, store.Everywhere(), record)
	for _, e := range earlier {
		if e.By != p.Name || e.Instead != gap.Instead || e.Line.Section != gap.Line.Section || e.Branch != gap.Branch {
			continue
		}
		if _, stands := lineIn(works, ingest.WordedBy(e)); stands {
			return e, err
		}
	}
	return session.Strike{}, err
}

// sayable returns a person's words as they may be stored.
func sayable(ctx context.Context, tx *store.Tx, words string) (string, error) {
	text, err := checked(words)
	if err != nil {
		return "", err
	}
	secret, err := tx.Revive(ctx, text)
	if err == nil && secret {
		err = fmt.Errorf("%w: it holds a secret that was forgotten", ErrUnfit)
	}
	return text, err
}
