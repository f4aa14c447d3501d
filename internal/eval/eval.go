// Package eval measures what baton does for a history. [Run] gives a [Report] from
// the store alone, and [Pairing.Run] has an agent do one task with and without baton.
//
// What ought to be kept is read from the archived events by rules of this
// package's own, which know nothing of snapshots or of how a digest chooses.
package eval

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// DefaultLimit keeps a report on any history to seconds.
const DefaultLimit = 200

// Options say what to measure. The zero value will do.
type Options struct {
	// Limit is how many of the latest sessions are read. Zero means [DefaultLimit].
	Limit int
	// Since, if set, leaves out the sessions that ended before it.
	Since time.Time
	// By is chosen from the span of the history, if it is empty.
	By Step
	// Seed picks the points at which sessions are cut.
	Seed uint64
	// Checkouts says that the sessions' folders are on this machine. Their reflogs then count for drift.
	Checkouts bool
}

// Run measures the sessions in scope. It changes nothing and calls no model.
func Run(ctx context.Context, r store.Reader, scope store.Scope, o Options) (Report, error) {
	records, err := r.Sessions(ctx, scope)
	if err != nil {
		return Report{}, err
	}
	records = slices.DeleteFunc(records, func(s store.Record) bool {
		return s.Parent != "" || s.Conversation != "" || s.Agent == session.ConsultAgent || s.Ended.Before(o.Since)
	})
	older := max(0, len(records)-cmp.Or(o.Limit, DefaultLimit))
	records = records[older:]
	report := Report{Seed: o.Seed, By: cmp.Or(o.By, stepFor(records)), Older: older, Projects: []Project{}}
	histories, err := historiesOf(ctx, r, scope, records)
	if err != nil {
		return report, err
	}
	total := tally{}
	for _, h := range histories {
		h.options, h.cuts, h.reach = o, cutsFor(len(records)), scope
		h.reach.AllProjects = scope.AllProjects || !scope.Confined
		p, err := h.measure(ctx, report.By)
		if err != nil {
			return report, err
		}
		for id, cases := range h.tally {
			total.add(id, cases...)
		}
		report.Projects = append(report.Projects, p)
		report.Sessions, report.Recorded = report.Sessions+p.Sessions, report.Recorded+p.Recorded
	}
	report.Measures = total.measures(report.By)
	for i := range report.Measures {
		report.Measures[i].Cases = []Case{}
	}
	report.takeLongestRuns()
	slices.SortStableFunc(report.Projects, func(a, b Project) int { return b.Sessions - a.Sessions })
	return report, nil
}

// stepFor gives a history about a dozen periods at most, unless it is over a year long.
func stepFor(records []store.Record) Step {
	const most, day = 12, 24 * time.Hour
	if len(records) == 0 {
		return Day
	}
	switch span := records[len(records)-1].Began.Sub(records[0].Began); {
	case span < most*day:
		return Day
	case span < most*7*day:
		return Week
	}
	return Month
}

// history is one project's sessions, oldest first, while they are measured.
type history struct {
	store.Reader
	options Options
	// scope has the project's keys, the one that it goes by first.
	scope store.Scope
	// reach is where a REF that the project lacks may be looked up.
	reach   store.Scope
	records []store.Record
	cuts    int

	sessions []*study
	tally    tally
	replays  map[moment]*passage
}

// historiesOf sorts sessions by project. A project's aliases count as that project.
func historiesOf(ctx context.Context, r store.Reader, scope store.Scope, records []store.Record) (histories []*history, err error) {
	for _, s := range slices.Backward(records) {
		i := slices.IndexFunc(histories, func(h *history) bool { return slices.Contains(h.scope.Projects, s.Project) })
		switch {
		case i >= 0:
		case !scope.AllProjects && !scope.Confined && len(histories) > 0:
			i = 0 // the scope is of one project, which the session has worked in too
		default:
			own, err := projectIn(ctx, r, scope, s.Project)
			if err != nil {
				return nil, err
			}
			if len(own.Projects) == 0 {
				continue
			}
			i, histories = len(histories), append(histories, &history{Reader: r, scope: own, tally: tally{}, replays: map[moment]*passage{}})
		}
		histories[i].records = append(histories[i].records, s)
	}
	for _, h := range histories {
		slices.Reverse(h.records)
	}
	return histories, nil
}

// projectIn narrows a scope to one project. It never widens it.
func projectIn(ctx context.Context, r store.Reader, scope store.Scope, key string) (store.Scope, error) {
	keys := []string{key}
	switch {
	case scope.Confined:
	case scope.AllProjects:
		aliases, err := r.ScopeOf(ctx, "", keys)
		if err != nil {
			return scope, err
		}
		keys = append(keys, aliases.Projects...)
	default:
		keys = append(keys, scope.Projects...)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return !scope.AllProjects && !slices.Contains(scope.Projects, key) })
	scope.AllProjects, scope.Projects = false, keys
	return scope, nil
}

func (h *history) measure(ctx context.Context, by Step) (p Project, err error) {
	p.Key = h.scope.Projects[0]
	if p.Name, err = h.ProjectName(ctx, p.Key); err != nil {
		return p, err
	}
	for _, record := range h.records {
		s, err := h.study(ctx, record)
		if err != nil {
			return p, err
		}
		if p.Sessions++; s.recorded {
			p.Recorded++
		}
		h.compression(s)
		h.outcomes(s)
		if err := h.degradation(s, pastOf(ctx, h.Reader, record)); store.Despite(err) != nil {
			return p, err
		}
		h.sessions = append(h.sessions, s)
	}
	slices.SortStableFunc(h.sessions, func(a, b *study) int { return a.start.Compare(b.start) })
	h.drift()
	h.errorsMetAgain()
	if err := h.reuse(ctx); err != nil {
		return p, err
	}
	if err := h.continuity(ctx); err != nil {
		return p, err
	}
	p.Name, p.Measures = cmp.Or(p.Name, p.Key), h.tally.measures(by)
	return p, nil
}
