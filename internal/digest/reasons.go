package digest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// Quote is something that was said, and where.
type Quote struct {
	Mark
	Text string
}

// Rationale is why one turn made some edits or commits.
type Rationale struct {
	// Asked ends with the turn's request, which may be a bare "go ahead", after those that led to it.
	Asked   []Quote
	Reasons []Quote
	Edits   []*Edit
	Commits []*Commit
}

// Explain returns a rationale for each turn that made one of the edits or, with
// none of its edits given, one of the commits. Reasons that share words with
// hint are preferred.
func (tr *Trail) Explain(edits []*Edit, commits []*Commit, hint string) []Rationale {
	d := &tr.digest
	if len(d.Turns) == 0 {
		return nil
	}
	x := explainer{account: d.account(d.Turns, map[*turn]*reading{}), marks: tr.marks, hint: prose.TermsOf(hint)}
	x.statements = append(x.statements, x.recorded()...)
	for _, e := range edits {
		x.names = append(x.names, path.Base(e.File))
	}
	x.names = slices.Compact(slices.Sorted(slices.Values(x.names)))
	own := map[*turn]*Rationale{}
	of := func(t *turn) *Rationale {
		own[t] = cmp.Or(own[t], &Rationale{})
		return own[t]
	}
	// A commit is told once, with the last turn whose edits it took.
	home := map[*Commit]*turn{}
	for _, c := range commits {
		home[c] = c.turn
	}
	for _, e := range edits {
		of(e.turn).Edits = append(of(e.turn).Edits, e)
		if e.Commit != nil {
			home[e.Commit] = e.turn
		}
	}
	for c, t := range home {
		of(t).Commits = append(of(t).Commits, c)
	}
	var rationales []Rationale
	from := 0
	for i, t := range d.Turns {
		r := own[t]
		if r == nil {
			continue
		}
		slices.SortFunc(r.Commits, func(a, b *Commit) int { return cmp.Or(a.Time.Compare(b.Time), a.Seq-b.Seq) })
		until := i
		if len(rationales) == len(own)-1 {
			until = len(d.Turns)
		}
		task := x.taskOf(i)
		r.Asked, r.Reasons = x.asked(task, i), x.reasons(r, turnRange{task, i}, turnRange{from, until})
		rationales, from = append(rationales, *r), i+1
	}
	return rationales
}

type explainer struct {
	*account
	marks map[string]Mark
	// names are those of the files in question, without their folders.
	names []string
	hint  prose.Terms
	// told has the terms of each reason given so far.
	told []prose.Terms
}

// recorded returns the decisions that the agent put on record, which outrank any picked from its replies.
func (x *explainer) recorded() (decisions []statement) {
	for i, t := range x.turns {
		for _, n := range t.Notes {
			if n.Section == session.Decided {
				decisions = append(decisions, statement{text: prose.Stop(n.Text), kind: decision, score: 7, turn: i, from: n.said, terms: prose.TermsOf(n.Text)})
			}
		}
	}
	return decisions
}

type turnRange struct{ first, last int }

func (r turnRange) has(turn int) bool { return r.first <= turn && turn <= r.last }

// taskOf returns the turn that set the task which turn i worked on.
func (x *explainer) taskOf(i int) int {
	const ownWords = 4
	standsAlone := func(r request) bool {
		terse := r.pasted == "" && len(r.terms) < ownWords
		return r.isSubstantial() && (!terse || !r.agrees() && !r.isHousekeeping() && !r.words.HasAny(fixAllCues...)) && r.picks() == ""
	}
	for i > 0 && !standsAlone(x.turns[i].request) {
		i--
	}
	return i
}

func (x *explainer) asked(task, i int) (asked []Quote) {
	turns := []int{task, i}
	// All the talk before a session's first change led up to it.
	if goal := slices.IndexFunc(x.turns[:task], func(t *reading) bool { return t.request.isSubstantial() }); goal >= 0 && changesIn(x.turns[:task]) == 0 {
		turns = []int{goal, task, i}
	}
	for _, n := range slices.Compact(turns) {
		r := x.turns[n].request
		if r.Text == "" {
			continue
		}
		text := quoted(r.gist(goalShown))
		if meaning := x.meaningOf(r); meaning != "" {
			text += ", in answer to " + quoted(meaning)
		}
		asked = append(asked, Quote{Mark: x.marks[r.Event], Text: text})
	}
	return asked
}

// reasons picks from what was said during a task, in its commits, and of the files in the turns near it.
func (x *explainer) reasons(r *Rationale, task, near turnRange) []Quote {
	const mostReasons = 3
	var pool []statement
	for _, s := range x.statements {
		named := slices.ContainsFunc(x.names, func(name string) bool { return namesFile(s.text, name) })
		ofCommit := slices.ContainsFunc(r.Commits, func(c *Commit) bool { return c.event == s.from.Event })
		explains := s.kind == decision || s.kind == cause || s.kind == deadEnd
		switch {
		case !named && x.namesOtherFile(s), !ofCommit && x.isCommitMessage(s):
			continue
		case explains && (ofCommit || task.has(s.turn) || named && near.has(s.turn)):
			s.score++
		case s.turn != task.last || s.kind != done && s.kind != detail:
			continue
		}
		if named {
			s.score += 1.5
		}
		s.score += 0.4 * float64(min(4, s.terms.Shared(x.hint)))
		pool = append(pool, s)
	}
	slices.SortStableFunc(pool, func(a, b statement) int { return cmp.Compare(b.score, a.score) })
	var chosen []statement
	for _, s := range pool {
		repeats := slices.ContainsFunc(x.told, func(told prose.Terms) bool { return s.terms.Within(told) >= 0.65 })
		inRequest := s.from.Event == x.turns[task.first].Prompt.Event || s.from.Event == x.turns[task.last].Prompt.Event
		if inRequest && s.terms.Within(prose.TermsOf(x.turns[s.turn].request.gist(goalShown))) == 1 {
			continue
		}
		if !repeats && len(chosen) < mostReasons && (s.score >= solid || len(chosen) == 0) {
			chosen, x.told = append(chosen, s), append(x.told, s.terms)
		}
	}
	if lead := headline(x.turns[task.last].statements); len(chosen) == 0 && len(r.Edits) > 0 && lead.text != "" && !x.namesOtherFile(lead) {
		chosen = append(chosen, lead)
	}
	slices.SortStableFunc(chosen, func(a, b statement) int { return a.order - b.order })
	var quotes []Quote
	for _, s := range chosen {
		quotes = append(quotes, Quote{Mark: x.marks[s.from.Event], Text: prose.Capital(s.text)})
	}
	return quotes
}

func (x *explainer) isCommitMessage(s statement) bool {
	return slices.ContainsFunc(x.ledger.commits, func(c commit) bool { return c.Event == s.from.Event })
}

// namesOtherFile reports whether a statement is about a file that was edited, but is not in question.
func (x *explainer) namesOtherFile(s statement) bool {
	for file := range x.ledger.edits {
		if name := path.Base(file); len(x.names) > 0 && !slices.Contains(x.names, name) && namesFile(s.text, name) {
			return true
		}
	}
	return false
}

func namesFile(text, name string) bool {
	return strings.Contains(text, name) && slices.ContainsFunc(
		strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" `/:,;()“”\"'", r) }),
		func(word string) bool { return strings.TrimRight(word, ".") == name })
}
