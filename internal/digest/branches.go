package digest

import (
	"slices"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

// line is the turns of a session that belong to one branch.
type line struct {
	place session.Place
	turns []*turn
}

func sameBranch(a, b session.Place) bool {
	return a.Project == b.Project && a.Branch == b.Branch && a.Audience == b.Audience
}

// placeOf is where a turn's work went: the branch it committed to, or else where it ended.
func placeOf(t *turn) session.Place {
	place := t.Place
	if c := t.lastStep(committed); c != nil && c.Branch != "" && !t.Old {
		place.Branch = c.Branch
	}
	return place
}

// byBranch sorts turns by the branch that their work belongs to. Work that
// began on one branch and was taken along to the next belongs to that one.
func byBranch(turns []*turn) []line {
	var stays []line
	for _, t := range turns {
		if n := len(stays); n == 0 || !sameBranch(stays[n-1].place, placeOf(t)) {
			stays = append(stays, line{})
		}
		stay := &stays[len(stays)-1]
		stay.place, stay.turns = placeOf(t), append(stay.turns, t)
	}
	var lines []line
	for i, stay := range stays {
		if i+1 < len(stays) {
			next := &stays[i+1]
			kept := len(stay.turns) - takenAlong(stay, *next)
			stay.turns, next.turns = stay.turns[:kept], slices.Concat(stay.turns[kept:], next.turns)
		}
		if j := slices.IndexFunc(lines, func(l line) bool { return sameBranch(l.place, stay.place) }); j >= 0 {
			lines[j].turns = slices.Concat(lines[j].turns, stay.turns)
		} else if len(stay.turns) > 0 {
			lines = append(lines, stay)
		}
	}
	return lines
}

// takenAlong returns how many of the last turns on one branch went with the session to the next.
func takenAlong(from, to line) int {
	if from.place.Project != to.place.Project || from.place.Audience != to.place.Audience {
		return 0
	}
	loose := from.turns
	for i, t := range from.turns {
		if t.lastStep(committed) != nil || t.Old && (t.Past == nil || !t.Past.Loose) {
			loose = from.turns[i+1:]
		}
	}
	left := replay(loose)
	if len(left.dirty) == 0 {
		// Talk that led up to work on the next branch, such as planning on main.
		leadsUp := len(left.edits) == 0 && len(loose) == len(from.turns) && slices.ContainsFunc(to.turns, (*turn).changed)
		if leadsUp && (project.IsTrunkName(from.place.Branch) || to.turns[0].lastStep(branched) != nil) {
			return len(loose)
		}
		return 0
	}
	if from.place.Root == to.place.Root && picksUp(to.turns, left) {
		return len(loose)
	}
	return 0
}

// picksUp reports whether turns go on with edits that were left uncommitted.
func picksUp(turns []*turn, left *ledger) bool {
	ownEdits := false
	for i, t := range turns {
		for _, s := range t.Steps {
			same := slices.ContainsFunc(s.Files, func(file string) bool { return left.dirty[file] != "" })
			if s.Kind == branched && i == 0 || same && s.Kind != reverted {
				return true
			}
			if s.Kind == committed {
				return !ownEdits
			}
			ownEdits = ownEdits || s.Kind == edited
		}
	}
	return false
}
