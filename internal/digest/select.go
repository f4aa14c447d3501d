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
	// worthSaying is the least score of a statement that gets into a snapshot.
	worthSaying = 2.3
)

// choose returns the statements worth a line. Each pick lowers the worth of
// those that repeat it, and of the others from its turn, so that a snapshot
// covers the session and not just its longest reply.
func (a *account) choose(told prose.Terms) []statement {
	pool := slices.DeleteFunc(slices.Clone(a.statements), func(s statement) bool {
		return s.kind == remark || s.kind == nextStep || s.terms.Within(told) > 0.85
	})
	pool = a.condenseOldFindings(pool)
	for i := range pool {
		pool[i].score += a.timeliness(pool[i])
	}
	var chosen []statement
	fromTurn := map[int]int{}
	worth := func(s statement) float64 {
		if s.kind.isOpen() {
			return s.score
		}
		return s.score*(1-0.55*s.terms.Within(told)) - 0.12*float64(fromTurn[s.turn])
	}
	for len(pool) > 0 {
		best, bestWorth := 0, 0.0
		for i, s := range pool {
			if w := worth(s); w > bestWorth {
				best, bestWorth = i, w
			}
		}
		if bestWorth < worthSaying*0.75 {
			break
		}
		pick := pool[best]
		pool = slices.Delete(pool, best, best+1)
		if pick.score < worthSaying || slices.ContainsFunc(pool, func(s statement) bool { return supersedes(s, pick) }) {
			continue
		}
		pick.score = bestWorth
		chosen = append(chosen, pick)
		pool = slices.DeleteFunc(pool, func(s statement) bool {
			return s.kind.isOpen() == pick.kind.isOpen() && s.terms.Within(pick.terms) >= 0.7 || supersedes(pick, s)
		})
		fromTurn[pick.turn]++
		told = prose.TermsOf(strings.Join(told, " "), pick.text)
	}
	slices.SortStableFunc(chosen, func(x, y statement) int { return cmp.Compare(x.turn, y.turn) })
	return chosen
}

// supersedes reports whether later says again, perhaps with other values, what earlier said.
func supersedes(later, earlier statement) bool {
	return later.turn > earlier.turn && later.score >= worthSaying && !later.kind.isOpen() && !earlier.kind.isOpen() &&
		earlier.kind != deadEnd && earlier.from.Origin != session.FromOwner && earlier.terms.Within(later.terms) >= 0.6
}

// timeliness favours what came late, and above all what is still open at the end.
func (a *account) timeliness(s statement) float64 {
	age := float64(len(a.turns) - 1 - s.turn)
	if s.kind.isOpen() {
		return 0.6 - 0.25*age
	}
	return 0.3 - min(0.5, 0.04*age)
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
			first.text, first.score = prose.Stop(prose.Clip(strings.Join(labels, "; "), 280)), 5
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
	switch s.kind {
	case done:
		if s.turn > a.ledger.cleanAt {
			item.Section, item.Text = session.InProgress, "Done: "+s.text
		}
	case unverified:
		item.Section, item.Status = session.InProgress, session.Open
	case offer:
		item.Section, item.Status, item.Role = session.Questions, session.Open, session.Offer
		item.Text = "Offered, not taken up: " + s.text
		if isAboutCommitting(s) {
			item.Role = session.IfUncommitted
		}
	case question:
		item.Section, item.Status, item.Text = session.Questions, session.Open, "Asked, not answered: "+s.text
	case finding:
		item.Section, item.Status = session.Questions, session.Open
		if slices.ContainsFunc(a.turns[s.turn+1:], func(t *reading) bool { return t.lastStep(edited) != nil }) {
			item.Text = "Raised earlier, no fix seen: " + s.text
		}
	}
	return item
}
