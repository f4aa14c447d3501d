package digest

import (
	"slices"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// reading is a turn, understood.
type reading struct {
	*turn
	request    request
	statements []statement
	mentions   []mention
}

func read(t *turn) *reading {
	r := &reading{turn: t, request: readRequest(t.Prompt)}
	for _, reply := range t.Replies {
		r.statements = append(r.statements, statementsOf(reply, t.changed())...)
	}
	r.mentions = mentionsIn(r)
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
		a.statements = append(a.statements, slices.DeleteFunc(a.agentStatements(i), a.isUndone)...)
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
	for i := range a.statements {
		a.statements[i].order = i
	}
	all := slices.Clone(a.statements)
	for i, t := range a.turns {
		// A request that led to a change resolves what it names.
		if t.changed() || i+1 < len(a.turns) && a.turns[i+1].changed() && !a.turns[i+1].request.isSubstantial() {
			all = append(all, statement{text: t.Prompt.Text, kind: done, turn: i, terms: prose.TermsOf(t.request.gist(goalShown))})
		}
	}
	a.statements = slices.DeleteFunc(a.statements, func(s statement) bool { return s.kind.isOpen() && a.settled(s, all) })
}

// agentStatements returns a turn's statements, weighed by what became of the turn.
func (a *account) agentStatements(i int) []statement {
	const investigation = 3
	t := a.turns[i]
	statements := slices.Clone(t.statements)
	main := mainChange(statements)
	retried := a.retried(i)
	if retried {
		main = redone(statements, a.turns[i+1:min(i+3, len(a.turns))], main)
	}
	// A diagnosis matters if a fix came of it, or if it is where the session stopped.
	consequential := t.changed() || i+1 == len(a.turns) || a.turns[i+1].changed() && (!a.turns[i+1].request.isSubstantial() ||
		a.turns[i+1].request.terms.Shared(prose.TermsOf(t.lastReply().Text)) > 0)
	for j := range statements {
		s := &statements[j]
		switch s.turn = i; {
		case s.kind.isOpen():
		case retried && j == main:
			s.text, s.kind, s.score = "Tried first, and not enough: "+s.text, deadEnd, 3.8
		case retried:
			s.kind = remark
		case j == main && t.lastStep(edited) != nil:
			// Each piece of work gets a line before any gets a second.
			s.kind, s.score = max(s.kind, done), max(s.score, solid)+1.2
		case s.leads && a.unfixed(i):
			s.text, s.kind, s.score = "The user hit "+quoted(t.request.pasted)+", and no fix followed. "+s.text, finding, 4.5
			s.terms = prose.TermsOf(t.request.pasted)
		case s.kind == cause && !consequential:
			s.score -= 2
		case s.kind == remark && s.leads && t.Calls >= investigation && !t.changed():
			// What was found may well have been mended since, unless it set the task.
			if s.kind, s.score = conclusion, s.score+0.5; i > 0 && changesIn(a.turns[i:]) > 1 {
				s.score -= 1.5
			}
		case s.kind == remark && s.score >= 1 && !s.leans && !s.hedged && t.lastStep(edited) != nil:
			// It describes the change, and is worth a line if it is about what the session is.
			s.kind, s.score = detail, s.score-0.1
		case s.kind == remark && s.score >= 1 && !s.leans && !s.hedged && len(a.ledger.edits) == 0 && t.Calls >= investigation:
			s.kind, s.score = conclusion, s.score-0.4
		}
	}
	return statements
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

// mainChange returns the index of the statement that best says what a turn changed, or -1.
func mainChange(statements []statement) int {
	best, top := -1, 1.0
	for i, s := range statements {
		worth := s.score + 0.08*float64(min(12, len(s.terms))) - 0.12*float64(i)
		if (s.kind == done || s.kind == decision || s.kind == remark && s.leads) && !s.leans && !s.skipped && worth > top {
			best, top = i, worth
		}
	}
	return best
}
