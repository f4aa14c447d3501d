package digest

import (
	"slices"

	"github.com/baton/baton/internal/prose"
)

// retried reports whether the user found a turn's change wanting, so that the next turns redid it.
func (a *account) retried(i int) bool {
	if i+1 == len(a.turns) || !a.turns[i].changed() || a.turns[i].Past != nil || a.turns[i+1].Past != nil {
		return false
	}
	this, next := a.turns[i], a.turns[i+1]
	pasted := prose.TermsOf(next.request.pasted)
	sameError := next.request.failed && slices.ContainsFunc(a.turns[:i+1], func(earlier *reading) bool {
		return pasted.Within(prose.TermsOf(earlier.request.pasted)) >= 0.7
	})
	if !sameError && (!next.request.corrects() && !next.request.doubts() || next.request.answers(this.closingQuestion())) {
		return false
	}
	redo := []*turn{next.turn}
	if i+2 < len(a.turns) && a.turns[i+2].request.assents() {
		redo = append(redo, a.turns[i+2].turn)
	}
	before, after := replay([]*turn{this.turn}), replay(redo)
	return slices.ContainsFunc(after.touched(), func(file string) bool { return before.edits[file] > 0 }) && (sameError || len(after.edits) <= len(before.edits))
}

// redone returns the index of the change that later turns have most to say about, or else main.
func redone(statements []statement, later []*reading, main int) int {
	var said []string
	for _, t := range later {
		said = append(said, t.lastReply().Text)
	}
	terms, most := prose.TermsOf(said...), 0.0
	for i, s := range statements {
		if share := s.terms.Within(terms) + 0.3*s.score - 0.03*float64(i); (s.kind == done || s.kind == decision) && !s.leans && share > most {
			main, most = i, share
		}
	}
	return main
}

// unfixed reports whether a turn near the end was given an error, and only explained it.
func (a *account) unfixed(i int) bool {
	const nearTheEnd = 4
	next := a.turns[i:min(i+2, len(a.turns))]
	return a.turns[i].request.failed && len(a.turns)-i <= nearTheEnd && !slices.ContainsFunc(next, (*reading).changed) &&
		!slices.ContainsFunc(a.turns[i+1:], func(t *reading) bool { return t.request.confirms() })
}
