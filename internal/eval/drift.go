package eval

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

// drift counts, at the end of each session of real work, the sessions since the project's last outside signal.
// A signal that came between two of them, by hand or in a session that did no more, is the earlier one's.
func (h *history) drift() {
	var worked []*study
	between := h.signalsInCheckouts()
	for _, s := range h.sessions {
		if slices.ContainsFunc(s.works, func(w session.Work) bool { return w.Weight > session.Trivial }) {
			worked = append(worked, s)
		} else if s.signalled() {
			between = append(between, s.Ended)
		}
	}
	slices.SortStableFunc(worked, func(a, b *study) int { return a.Ended.Compare(b.Ended) })
	run, lastSignal := 0, ""
	for i, s := range worked {
		signalled := s.signalled() || slices.ContainsFunc(between, func(at time.Time) bool {
			return !at.Before(s.Began.Truncate(time.Second)) && (i+1 == len(worked) || at.Before(worked[i+1].Began))
		})
		c := s.caseAt(0, s.Ended, cmp.Or(s.works[0].Objective, s.Title))
		if signalled {
			run, lastSignal, c.Verdict = 0, s.Ref(), "signal"
		} else {
			run, c.Other, c.Verdict = run+1, lastSignal, "no signal"
		}
		c.Value = float64(run)
		h.tally.add(Drift, c)
	}
}

func (s *study) signalled() bool {
	return s.merged || slices.ContainsFunc(s.works, session.Work.HasSignal)
}

// signalsInCheckouts returns the times of the pushes and merges that git remembers on the branches that were worked on.
func (h *history) signalsInCheckouts() (times []time.Time) {
	asked := map[[2]string]bool{}
	for _, s := range h.sessions {
		for _, w := range s.works {
			if place := [2]string{w.Root, w.Branch}; h.options.Checkouts && !asked[place] {
				asked[place] = true
				if p := project.Locate(w.Root); slices.Contains(h.scope.Projects, p.Key) {
					signals, _ := p.Signals(w.Branch)
					ofTrunk, _ := p.Signals(p.DefaultBranch())
					times = slices.Concat(times, signals, ofTrunk)
				}
			}
		}
	}
	return times
}

// takeLongestRuns makes the drift of all projects together that of whichever has most.
func (r *Report) takeLongestRuns() {
	at := slices.IndexFunc(r.Measures, func(m Measure) bool { return m.ID == Drift })
	total := &r.Measures[at]
	for _, p := range r.Projects {
		if own := p.Measures[at]; own.Value != nil {
			*total.Value = max(*total.Value, *own.Value)
			for _, period := range own.Periods {
				value := total.Periods[slices.IndexFunc(total.Periods, func(t Period) bool { return t.Start == period.Start })].Value
				*value = max(*value, *period.Value)
			}
		}
	}
}
