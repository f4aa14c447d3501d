package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// Ranks. Facts of the tool calls stand above every quoted statement, whose rank is its worth times ten.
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

// choose returns the statements that are worth at least so much. Each pick lowers the worth of
// those that repeat it, and of the others from its turn, so that a snapshot
// covers the session and not just its longest reply.
func (a *account) choose(told prose.Terms, least float64) []statement {
	pool := a.condenseOldFindings(slices.DeleteFunc(slices.Clone(a.statements), a.unfitGiven(told)))
	weights := a.termWeights()
	weights.damp(told)
	var chosen []statement
	fromTurn, offers, reports := map[int]int{}, 0, 0
	worth := func(s *statement) float64 {
		score := s.score + a.timeliness(s)
		if s.kind == offer {
			return score - 0.3 - float64(offers)
		} else if s.kind.isOpen() {
			return score
		}
		if score = 0.6*score + weights.density(s) - 0.12*float64(fromTurn[s.n]); a.onlyReports(s) {
			score -= 0.2 * float64(max(0, reports-1))
		}
		return score
	}
	left := make([]*statement, len(pool))
	for i := range pool {
		pool[i].worth, left[i] = worth(&pool[i]), &pool[i]
	}
	for len(left) > 0 {
		best, bestWorth := 0, 0.0
		for i, s := range left {
			// Worth only falls, so most statements need not be weighed again.
			if s.worth > bestWorth {
				if s.worth = worth(s); s.worth > bestWorth {
					best, bestWorth = i, s.worth
				}
			}
		}
		if bestWorth < least {
			break
		}
		pick := left[best]
		left = slices.Delete(left, best, best+1)
		if slices.ContainsFunc(left, func(s *statement) bool { return s.score >= solid && supersedes(s, pick) }) {
			continue
		}
		chosen = append(chosen, *pick)
		left = slices.DeleteFunc(left, func(s *statement) bool {
			return s.kind.isOpen() == pick.kind.isOpen() && s.repeats(pick) || pick.worth >= solid && supersedes(pick, s)
		})
		if fromTurn[pick.n]++; pick.kind == offer {
			offers++
		} else if a.onlyReports(pick) {
			reports++
		}
		weights.damp(pick.terms)
	}
	slices.SortFunc(chosen, func(x, y statement) int { return x.order - y.order })
	a.markRenames(chosen)
	return withoutOrphans(chosen)
}

// unfitGiven returns a test for the statements that are no use, or no longer true, once some terms have been told.
func (a *account) unfitGiven(told prose.Terms) func(statement) bool {
	var listed []prose.Terms
	for _, todo := range a.todos {
		listed = append(listed, prose.TermsOf(todo.Text))
	}
	for _, step := range a.namedSteps() {
		listed = append(listed, step.terms)
	}
	return func(s statement) bool {
		return s.kind == remark || s.kind == nextStep || s.terms.Within(told) > 0.85 || a.isTrivial(s) || isListed(s, listed) || a.isStale(s)
	}
}

// onlyReports spots a line that would stand among the decisions and only say what was done, as git can.
func (a *account) onlyReports(s *statement) bool {
	return !s.skipped && (s.kind == detail || s.plain || s.kind == done && a.isCommitted(*s))
}

// isTrivial reports whether a statement would stand among the decisions with nothing to say.
func (a *account) isTrivial(s statement) bool {
	// Why the formatter complained is of no use once it has been obeyed.
	if s.kind == cause && prose.Words(s.text).HasAny(tidyingCues...) && a.turns[s.turn].changed() && !a.goal().words.HasAny(tidyingCues...) {
		return true
	}
	return s.isSlight() && !s.skipped && (s.plain || s.kind == detail || s.kind == done && a.isCommitted(s))
}

// isListed reports whether a finding says no more than that one of some todos or steps is open.
func isListed(s statement, listed []prose.Terms) bool {
	if s.kind != finding {
		return false
	}
	matter := matterOf(s)
	return len(matter) >= 2 && slices.ContainsFunc(listed, func(terms prose.Terms) bool { return matter.Within(terms) == 1 })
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
func supersedes(later, earlier *statement) bool {
	return later.n > earlier.n && !later.leans && !later.kind.isOpen() && !earlier.kind.isOpen() &&
		earlier.kind != deadEnd && earlier.from.Origin != session.FromOwner && earlier.repeats(later)
}

// timeliness favours what came late, and above all what is still open at the end.
func (a *account) timeliness(s *statement) float64 {
	age := float64(len(a.turns) - 1 - s.turn)
	if s.kind.isOpen() {
		return 0.6 - min(1.1, 0.2*age)
	}
	return 0.3 - min(1.2, 0.03*age)
}

// condenseOldFindings folds a long list from an earlier turn into one statement of its labels.
func (a *account) condenseOldFindings(pool []statement) []statement {
	const longList, mostLabels = 4, 7
	isLabelled := func(s statement) bool { return s.kind == finding && s.label != "" }
	lists := make([][]statement, len(a.turns))
	for _, s := range pool {
		if isLabelled(s) {
			lists[s.turn] = append(lists[s.turn], s)
		}
	}
	for turn, list := range lists[:len(lists)-1] {
		if len(list) < longList {
			continue
		}
		var labels []string
		for _, s := range list {
			labels = append(labels, s.label)
		}
		all := list[len(list)-1]
		all.text, all.score, all.label = prose.Stop(few(labels, mostLabels)), 5, ""
		all.terms = prose.TermsOf(all.text)
		all.sketch = sketchOf(all.terms)
		pool = append(slices.DeleteFunc(pool, func(s statement) bool { return s.turn == turn && isLabelled(s) }), all)
	}
	return pool
}

// itemOf puts a chosen statement under its heading.
func (a *account) itemOf(s statement) session.Item {
	item := session.Item{
		Section: session.Decided, Text: prose.Capital(s.text), Status: session.Done,
		Origin: s.from.Origin, Events: []string{s.from.Event}, Rank: int(s.worth * 10),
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
		if item.Text = "Done: " + item.Text; !a.isCommitted(s) {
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
