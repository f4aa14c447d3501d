package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// isStale reports whether a later turn has made a statement untrue.
func (a *account) isStale(s statement) bool {
	return a.overruled(s) || slices.ContainsFunc(a.replaced, func(r replacement) bool { return r.outdates(s) }) || a.revalued(s)
}

// overruled reports whether a statement is a review's all-clear, and faults were found or code was changed after it.
func (a *account) overruled(s statement) bool {
	if s.kind.isOpen() || s.from.Origin == session.FromOwner || s.turn == len(a.turns)-1 {
		return false
	}
	words := prose.Words(s.text)
	verdict := isAllClear(words) && words.HasAny(faultWords...) || words.HasAny("looks good", "looks correct", "looks right", "lgtm", "ready to merge")
	return verdict && slices.ContainsFunc(a.turns[s.turn+1:], func(t *reading) bool {
		return t.lastStep(edited) != nil || slices.ContainsFunc(t.statements, func(later statement) bool { return later.kind == finding })
	})
}

// revalued reports whether a later change gave the same thing another value, as "50 percent" does to "30 percent".
func (a *account) revalued(s statement) bool {
	old := a.amountsSetBy(s)
	return len(old) > 0 && slices.ContainsFunc(a.settings, func(later setAmounts) bool {
		return later.n > s.n && slices.ContainsFunc(old, func(was value) bool {
			return slices.ContainsFunc(later.amounts, func(is value) bool { return is.unit == was.unit && is.number != was.number })
		}) && s.terms.Shared(later.terms) >= 3
	})
}

// setAmounts are those that a statement of the turn with a number sets.
type setAmounts struct {
	amounts []value
	n       int
	terms   prose.Terms
}

// amountsSetBy returns the last number that a statement of a change gives for each thing that it counts.
func (a *account) amountsSetBy(s statement) (amounts []value) {
	if s.kind != done && s.kind != decision && s.kind != detail || !a.turns[s.turn].changed() {
		return nil
	}
	for _, v := range valuesIn(s.text) {
		// One that is spelled like 10k or 55,006 is more often measured than set.
		if v.unit != aVersion && (strings.Contains(s.text, v.number+" ") || v.unit == "percent") {
			amounts = append(slices.DeleteFunc(amounts, func(earlier value) bool { return earlier.unit == v.unit }), v)
		}
	}
	return amounts
}
