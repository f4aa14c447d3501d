package handoff

import (
	"slices"
	"time"

	"github.com/baton/baton/session"
)

// byStanding orders works by their claim to lead, strongest first. That is by their ends,
// except that talk does not put a session back ahead of one that has changed code since it did.
func byStanding(works []session.Work) []session.Work {
	standing := func(w session.Work) time.Time {
		switch {
		case w.CutOff, !slices.ContainsFunc(works, func(other session.Work) bool { return overtakes(other, w) }):
			return w.Ended
		case w.Changed.IsZero():
			return w.Began
		}
		return w.Changed
	}
	ordered := slices.Clone(works)
	slices.SortStableFunc(ordered, func(a, b session.Work) int { return standing(b).Compare(standing(a)) })
	return ordered
}

// overtakes reports whether other changed code while w was open, and w has changed none since.
// A session that never changed any, such as a review, yields only to one that took it up.
func overtakes(other, w session.Work) bool {
	if !other.Changed.After(w.Changed) || !other.Changed.Before(w.Ended) {
		return false
	}
	return !w.Changed.IsZero() || other.Continues && other.Began.After(w.Began)
}
