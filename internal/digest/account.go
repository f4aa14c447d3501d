package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// reading is a turn, understood.
type reading struct {
	*turn
	request    request
	statements []statement
}

func read(t *turn) *reading {
	r := &reading{turn: t, request: readRequest(t.Prompt)}
	for _, reply := range t.Replies {
		r.statements = append(r.statements, statementsOf(reply, t.changed())...)
	}
	return r
}

// account is some turns of a session, and what they add up to.
type account struct {
	turns  []*reading
	ledger *ledger
	// todos and running are set only if the turns include the session's last.
	todos     []session.Todo
	todosFrom string
	running   *pending
	// statements are those that still hold, in the order they were made.
	statements []statement
}

func (d *Digest) account(turns []*turn, readings map[*turn]*reading) *account {
	a := &account{ledger: replay(turns)}
	for _, t := range turns {
		if readings[t] == nil {
			readings[t] = read(t)
		}
		a.turns = append(a.turns, readings[t])
	}
	if last := d.last(); turns[len(turns)-1] == last {
		a.todos, a.todosFrom = d.openTodos(), d.TodosFrom
		for i, call := range d.Pending {
			if call.Turn == len(d.Turns)-1 && call.Command != "" && call.Origin == session.FromAssistant && (call.Background || !last.Answered) {
				a.running = &d.Pending[i]
			}
		}
	}
	a.gather()
	return a
}

func (a *account) last() *reading { return a.turns[len(a.turns)-1] }

// gather collects the statements of all turns, without those that later turns outdate.
func (a *account) gather() {
	for i, t := range a.turns {
		a.statements = append(a.statements, a.userDecisions(i)...)
		retried := a.retried(i)
		for _, s := range t.statements {
			if s.turn = i; !retried || s.kind.isOpen() {
				a.statements = append(a.statements, s)
			}
		}
		if attempt, ok := mainChange(t.statements); ok && retried {
			attempt.text, attempt.kind, attempt.turn = "Tried first, and not enough: "+attempt.text, deadEnd, i
			attempt.score = 3.4
			a.statements = append(a.statements, attempt)
		}
		for _, c := range a.ledger.commits {
			if c.turn == i {
				a.statements = append(a.statements, reasonsOf(c.step, i)...)
			}
		}
		if pr := t.lastStep(proposed); pr != nil && pr.Event == a.ledger.request.Event {
			a.statements = append(a.statements, reasonsOf(*pr, i)...)
		}
		a.statements = append(a.statements, summarised(t.Summary, i)...)
	}
	all := slices.Clone(a.statements)
	a.statements = slices.DeleteFunc(a.statements, func(s statement) bool { return s.kind.isOpen() && a.settled(s, all) })
}

// summarised returns what a compaction recorded. It counts for less than the replies that it sums up.
func summarised(summary said, turn int) []statement {
	statements := slices.DeleteFunc(statementsOf(summary, false), func(s statement) bool {
		return s.kind != decision && s.kind != cause && s.kind != deadEnd || s.leads
	})
	for i := range statements {
		statements[i].turn, statements[i].score = turn, statements[i].score-1.5
	}
	return statements
}

// retried reports whether the user found a turn's change wanting, so that the next turns redid it.
func (a *account) retried(i int) bool {
	if i+1 == len(a.turns) || !a.turns[i].changed() {
		return false
	}
	this, next := a.turns[i], a.turns[i+1]
	sameError := next.request.pasted != "" && slices.ContainsFunc(a.turns[:i+1], func(earlier *reading) bool {
		return prose.TermsOf(next.request.pasted).Within(prose.TermsOf(earlier.request.pasted)) >= 0.7
	})
	if !sameError && !next.request.corrects() {
		return false
	}
	redo := []*turn{next.turn}
	if i+2 < len(a.turns) && a.turns[i+2].request.assents() {
		redo = append(redo, a.turns[i+2].turn)
	}
	before, after := replay([]*turn{this.turn}), replay(redo)
	return slices.ContainsFunc(after.touched(), func(file string) bool { return before.edits[file] > 0 }) && (sameError || len(after.edits) <= len(before.edits))
}

// mainChange returns the statement that best says what a turn changed.
func mainChange(statements []statement) (best statement, ok bool) {
	for _, s := range statements {
		if (s.kind == done || s.kind == decision) && s.score > best.score {
			best, ok = s, true
		}
	}
	return best, ok
}

// settled reports whether something that was left open has been dealt with since, or has gone stale.
func (a *account) settled(open statement, all []statement) bool {
	later := a.turns[open.turn+1:]
	if len(later) == 0 {
		return false
	}
	changes := 0
	for _, t := range later {
		if t.changed() {
			changes++
		}
	}
	next := later[0].request
	switch open.kind {
	case question:
		return true
	case nextStep:
		return changes > 0 || len(later) > 1 || next.agrees()
	case offer:
		const mostTurnsAgo = 3
		takenUp := slices.ContainsFunc(later, func(t *reading) bool { return open.terms.Shared(prose.TermsOf(t.request.typed...)) >= 2 })
		if takenUp || next.agrees() || next.picks() != "" || later[0].changed() && !next.isSubstantial() || len(later) > mostTurnsAgo || isAboutCommitting(open) {
			return true
		}
	case unverified:
		confirmed := slices.ContainsFunc(later, func(t *reading) bool { return t.request.confirms() || t.request.pasted != "" })
		return confirmed || changes > 2
	default:
		const mostChangesAgo = 4
		if changes > mostChangesAgo || len(later) > 2*mostChangesAgo || later[0].changed() && (next.agrees() || next.words.HasAny(fixAllCues...)) {
			return true
		}
	}
	return slices.ContainsFunc(all, func(s statement) bool {
		return s.turn > open.turn && (a.turns[s.turn].changed() || s.kind == open.kind) && resolves(s, open)
	})
}

func resolves(later, open statement) bool {
	if open.terms.Alike(later.terms) {
		return true
	}
	// Or it names the same identifier, in a change.
	return !later.kind.isOpen() && later.kind != remark && slices.ContainsFunc(identifiers(open.text), func(name string) bool {
		return strings.Contains(later.text, name)
	})
}

// identifiers returns the names in backticks that are neither paths nor plain words.
func identifiers(text string) []string {
	var names []string
	for i, part := range strings.Split(text, "`") {
		part = strings.TrimSuffix(part, "()")
		if i%2 == 1 && len(part) > 7 && !strings.ContainsAny(part, " /:") && strings.ToLower(part) != part {
			names = append(names, part)
		}
	}
	return names
}

func isAboutCommitting(s statement) bool { return prose.Words(s.text).HasAny("commit") }
