package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// Ranks. Facts of the tool calls stand above every quoted statement, whose rank is its score times ten.
const (
	rankEssential = 100
	rankFact      = 80
	// worthSaying is the least worth of a statement that gets into a snapshot.
	worthSaying = 1.8
	// Less will do in a session of few statements, which would lose the little that it said.
	worthSayingBriefly, fewStatements = 1.2, 8
	// solid is the score of a plain statement of a change.
	solid = 2.3
)

// choose returns the statements worth a line. Each pick lowers the worth of
// those that repeat it, and of the others from its turn, so that a snapshot
// covers the session and not just its longest reply.
func (a *account) choose(told prose.Terms) []statement {
	replaced := a.replacements()
	pool := a.condenseOldFindings(slices.DeleteFunc(slices.Clone(a.statements), func(s statement) bool {
		return s.kind == remark || s.kind == nextStep || s.terms.Within(told) > 0.85 || a.isTrivial(s) || a.isListed(s) ||
			a.revalued(s) || a.overruled(s) || slices.ContainsFunc(replaced, func(r replacement) bool { return r.outdates(s) })
	}))
	weights := a.termWeights()
	weights.damp(told)
	var chosen []statement
	fromTurn, offers := map[int]int{}, 0
	worth := func(s statement) float64 {
		score := s.score + a.timeliness(s)
		if s.kind == offer {
			return score - 0.3 - float64(offers)
		} else if s.kind.isOpen() {
			return score
		}
		return 0.6*score + weights.density(s) - 0.12*float64(fromTurn[s.turn])
	}
	for i := range pool {
		pool[i].worth = worth(pool[i])
	}
	for len(pool) > 0 {
		best, bestWorth := 0, 0.0
		for i := range pool {
			// Worth only falls, so most statements need not be weighed again.
			if s := &pool[i]; s.worth > bestWorth {
				if s.worth = worth(*s); s.worth > bestWorth {
					best, bestWorth = i, s.worth
				}
			}
		}
		if bestWorth < worthSayingBriefly || bestWorth < worthSaying && len(a.statements) > fewStatements {
			break
		}
		pick := pool[best]
		pool = slices.Delete(pool, best, best+1)
		if slices.ContainsFunc(pool, func(s statement) bool { return supersedes(s, pick) }) {
			continue
		}
		pick.score = bestWorth
		chosen = append(chosen, pick)
		pool = slices.DeleteFunc(pool, func(s statement) bool {
			return s.kind.isOpen() == pick.kind.isOpen() && s.terms.Within(pick.terms) >= 0.65 || supersedes(pick, s)
		})
		if fromTurn[pick.turn]++; pick.kind == offer {
			offers++
		}
		weights.damp(pick.terms)
	}
	slices.SortStableFunc(chosen, func(x, y statement) int { return cmp.Or(x.turn-y.turn, x.order-y.order) })
	return withoutOrphans(chosen)
}

// isTrivial reports whether a statement would stand among the decisions with nothing to say.
func (a *account) isTrivial(s statement) bool {
	// Why the formatter complained is of no use once it has been obeyed.
	if s.kind == cause && prose.Words(s.text).HasAny(tidyingCues...) && a.turns[s.turn].changed() && !a.goal().words.HasAny(tidyingCues...) {
		return true
	}
	return s.isSlight() && !s.skipped && (s.plain || s.kind == detail || s.kind == done && s.turn <= a.ledger.cleanAt)
}

// isListed reports whether a finding says no more than that a todo or a named step is open.
func (a *account) isListed(s statement) bool {
	if s.kind != finding {
		return false
	}
	matter := matterOf(s)
	covers := func(terms prose.Terms) bool { return len(matter) >= 2 && matter.Within(terms) == 1 }
	return slices.ContainsFunc(a.todos, func(t session.Todo) bool { return covers(prose.TermsOf(t.Text)) }) ||
		slices.ContainsFunc(a.namedSteps(), func(step statement) bool { return covers(step.terms) })
}

// withoutOrphans drops what refers back to a sentence that was not chosen, and would seem to mean the line above it.
func withoutOrphans(chosen []statement) (kept []statement) {
	for _, s := range chosen {
		if n := len(kept); !s.leans || s.kind.isOpen() || n > 0 && kept[n-1].order == s.order-1 {
			kept = append(kept, s)
		}
	}
	return kept
}

// supersedes reports whether later says again, perhaps with other values, what earlier said.
func supersedes(later, earlier statement) bool {
	return later.turn > earlier.turn && later.score >= solid && !later.leans && !later.kind.isOpen() && !earlier.kind.isOpen() &&
		earlier.kind != deadEnd && earlier.from.Origin != session.FromOwner && earlier.terms.Within(later.terms) >= 0.65
}

// timeliness favours what came late, and above all what is still open at the end.
func (a *account) timeliness(s statement) float64 {
	age := float64(len(a.turns) - 1 - s.turn)
	if s.kind.isOpen() {
		return 0.6 - min(1.1, 0.2*age)
	}
	return 0.3 - min(1.2, 0.03*age)
}

// condenseOldFindings folds a long list from an earlier turn into one statement of its labels.
func (a *account) condenseOldFindings(pool []statement) []statement {
	const longList = 4
	for turn := range a.turns[:len(a.turns)-1] {
		listed := func(s statement) bool { return s.turn == turn && s.kind == finding && s.label != "" }
		var labels []string
		var first statement
		for _, s := range pool {
			if listed(s) {
				labels, first = append(labels, s.label), s
			}
		}
		if len(labels) >= longList {
			const mostLabels = 7
			first.text, first.score = prose.Stop(few(labels, mostLabels)), 5
			first.terms = prose.TermsOf(first.text)
			pool = append(slices.DeleteFunc(pool, listed), first)
		}
	}
	return pool
}

// itemOf puts a chosen statement under its heading.
func (a *account) itemOf(s statement) session.Item {
	item := session.Item{
		Section: session.Decided, Text: prose.Capital(s.text), Status: session.Done,
		Origin: s.from.Origin, Events: []string{s.from.Event}, Rank: int(s.score * 10),
	}
	if s.skipped {
		return item
	}
	// What has neither a choice nor a reason is labelled, so that it does not pose as a decision.
	switch s.kind {
	case conclusion:
		item.Text = "Found: " + s.text
	case detail:
		item.Text = "Note: " + item.Text
	case decision:
		if s.plain {
			item.Text = "Done: " + item.Text
		}
	case done:
		if item.Text = "Done: " + item.Text; s.turn > a.ledger.cleanAt {
			item.Section = session.InProgress
		}
	case unverified:
		item.Section, item.Status = session.InProgress, session.Open
	case offer:
		item.Section, item.Status, item.Role = session.Questions, session.Open, session.Offer
		item.Text = "Offered, not answered: " + s.text
		if isAboutCommitting(s) {
			item.Role = session.IfUncommitted
		}
	case question:
		item.Section, item.Status, item.Text = session.Questions, session.Open, "Asked, not answered: "+s.text
	case finding:
		item.Section, item.Status = session.Questions, session.Open
		editedSince := slices.ContainsFunc(a.turns[s.turn+1:], func(t *reading) bool { return t.lastStep(edited) != nil })
		if label, asked, _ := strings.Cut(s.text, ": "); strings.EqualFold(label, "open question") && asked != "" {
			item.Text = prose.Capital(asked) // the heading says the rest
		} else if editedSince {
			item.Text = "Raised earlier, no fix seen: " + s.text
			if prose.Words(s.heading).HasAny(openHeadings...) && len(s.heading) <= 40 {
				item.Text += " (" + s.heading + ")"
			}
		}
	}
	return item
}
