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
	// kept are the statements of its past.
	kept     []statement
	mentions []mention
	// reasons has those of each commit or pull request that has been asked about.
	reasons map[string][]statement
}

func read(t *turn) *reading {
	r := &reading{turn: t, request: readRequest(t.Prompt), reasons: map[string][]statement{}}
	for _, reply := range t.Replies {
		r.statements = append(r.statements, statementsOf(reply, t.changed())...)
	}
	if t.Past != nil {
		for _, k := range t.Past.Statements {
			r.kept = append(r.kept, k.statement(0))
		}
	}
	r.mentions = mentionsIn(r)
	return r
}

// reasonsOf is like the function, but reads a message only once.
func (t *reading) reasonsOf(s step) []statement {
	if s.Detail == "" {
		return nil
	}
	key := s.Event + s.Text
	if _, known := t.reasons[key]; !known {
		t.reasons[key] = reasonsOf(s)
	}
	return t.reasons[key]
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
	// replaced are the values that the user has set aside, and settings those that changes have set.
	replaced []replacement
	settings []setAmounts
	leaves   []spoken
}

func (d *Digest) account(turns []*turn, readings map[*turn]*reading) *account {
	a := &account{ledger: replay(turns), leaves: d.Leaves}
	for _, t := range turns {
		if readings[t] == nil {
			readings[t] = read(t)
		}
		a.turns = append(a.turns, readings[t])
	}
	if last := d.last(); turns[len(turns)-1] == last {
		a.todos, a.todosFrom = d.openTodos(), d.TodosFrom
		for i, call := range d.Pending {
			if call.Turn == last.N && call.Command != "" && call.Origin == session.FromAssistant && (call.Background || !last.Answered) {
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
		if r, ok := a.replacement(i); ok {
			a.replaced = append(a.replaced, r)
		}
		for _, s := range a.statementsAt(i) {
			if s.turn, s.order, s.sketch = i, len(a.statements), sketchOf(s.terms); t.Past == nil {
				s.n = t.N
			}
			a.statements = append(a.statements, s)
			if amounts := a.amountsSetBy(s); amounts != nil {
				a.settings = append(a.settings, setAmounts{amounts, s.n, s.terms})
			}
		}
	}
	if !slices.ContainsFunc(a.statements, func(s statement) bool { return s.kind.isOpen() && s.turn < len(a.turns)-1 }) {
		return
	}
	all := slices.Clone(a.statements)
	for i, t := range a.turns {
		// A request that led to a change resolves what it names.
		if t.Past == nil && (t.changed() || i+1 < len(a.turns) && a.turns[i+1].changed() && !a.turns[i+1].request.isSubstantial()) {
			all = append(all, statement{text: t.Prompt.Text, kind: done, turn: i, terms: prose.TermsOf(t.request.gist(goalShown))})
		}
	}
	a.statements = slices.DeleteFunc(a.statements, func(s statement) bool { return s.kind.isOpen() && a.settled(s, all) })
}

// statementsAt returns all that was stated in a turn.
func (a *account) statementsAt(i int) []statement {
	t := a.turns[i]
	if t.Past != nil {
		return append(a.ruleStatements(i), slices.DeleteFunc(slices.Clone(t.kept), func(s statement) bool {
			s.turn = i
			return a.isUndone(s)
		})...)
	}
	statements := append(a.userDecisions(i), slices.DeleteFunc(a.agentStatements(i), a.isUndone)...)
	for _, c := range a.ledger.commits {
		if c.turn == i {
			statements = append(statements, t.reasonsOf(c.step)...)
		}
	}
	if pr := t.lastStep(proposed); pr != nil && pr.Event == a.ledger.request.Event {
		statements = append(statements, t.reasonsOf(*pr)...)
	}
	return append(statements, summarised(t.Summary)...)
}

// isCommitted reports whether nothing was left uncommitted at some time after a statement.
func (a *account) isCommitted(s statement) bool { return s.committed || s.turn <= a.ledger.cleanAt }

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
	consequential := func() bool {
		if t.changed() || i+1 == len(a.turns) {
			return true
		}
		next := a.turns[i+1]
		return next.changed() && (!next.request.isSubstantial() || next.request.terms.Shared(prose.TermsOf(t.lastReply().Text)) >= 2)
	}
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
		case s.kind == cause && !consequential():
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
func summarised(summary said) []statement {
	statements := slices.DeleteFunc(statementsOf(summary, false), func(s statement) bool {
		return s.kind != decision && s.kind != cause && s.kind != deadEnd || s.leads
	})
	for i := range statements {
		statements[i].score -= 1.5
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
