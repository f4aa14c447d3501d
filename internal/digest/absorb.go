package digest

import (
	"cmp"
	"slices"
)

// Absorb credits a subagent's edits and commits to the turns that were running then.
func (d *Digest) Absorb(subagent *Digest) {
	for _, sub := range subagent.Turns {
		for _, s := range sub.Steps {
			if s.Kind == checked || s.Kind == errored || len(d.Turns) == 0 {
				continue
			}
			if t := d.runningAt(s, sub); t.Place.Root == sub.Place.Root {
				t.Steps = append(t.Steps, s)
				slices.SortStableFunc(t.Steps, func(a, b step) int { return a.Time.Compare(b.Time) })
			}
		}
	}
}

// runningAt returns the turn during which a subagent's turn took a step.
func (d *Digest) runningAt(s step, sub *turn) *turn {
	later := slices.IndexFunc(d.Turns, func(t *turn) bool { return t.Began.After(s.Time) })
	if later < 0 {
		later = len(d.Turns)
	}
	begun := d.Turns[:max(1, later)]
	// The spans of merged turns overlap, and only the branch tells them apart.
	var merged *turn
	for _, t := range begun {
		if t.Past != nil && !t.Ended.Before(s.Time) && sameBranch(t.Place, sub.Place) {
			merged = t
		}
	}
	return cmp.Or(merged, begun[len(begun)-1])
}
