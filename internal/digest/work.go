package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/prose/literal"
	"github.com/baton/baton/session"
)

// Outline is all that is written about a session.
type Outline struct {
	// Whole covers every turn, whatever its branch.
	Whole session.Work
	// Branches has one work for each branch that the session worked on.
	Branches []session.Work
	// Story has an item for each turn, and Standing the user's latest request and rules.
	Story, Standing []session.Item
	Typed           []Typed
	// Reasons are a model's items that only the episode has, and Chunks the pieces that it read.
	Reasons []session.Item
	Chunks  []session.Chunk
	// Lost is like Branches, for just those turns of a chat that its model no longer has.
	Lost []session.Work
	// Orders are the latest that tool output has given.
	Orders []literal.Order
}

// Outline writes up the session. It reports false if nothing has been said in it.
func (d *Digest) Outline(s session.Session) (Outline, bool) {
	if !slices.ContainsFunc(d.Turns, func(t *turn) bool { return t.Prompt.Text != "" || len(t.Replies)+len(t.Notes) > 0 || t.changed() }) {
		return Outline{}, false
	}
	if s.Conversation != "" && s.Type != session.LocalChat {
		return d.chatOutline(s), true
	}
	readings := map[*turn]*reading{}
	whole, lines := d.account(d.Turns, readings), byBranch(d.Turns)
	// The session is filed under the branch of its last change.
	main := lines[len(lines)-1]
	for _, l := range lines {
		if slices.ContainsFunc(l.turns, (*turn).changed) {
			main = l
		}
	}
	out := Outline{Whole: whole.work(s, main.place), Standing: identify(whole.standing()), Orders: d.Orders}
	if out.Story, out.Typed = whole.story(); len(lines) == 1 {
		out.Branches = []session.Work{out.Whole}
		return out, true
	}
	for _, l := range lines {
		out.Branches = append(out.Branches, d.account(l.turns, readings).work(s, l.place))
	}
	return out, true
}

// lineShown is the length of an objective or an outcome.
const lineShown = 110

func (a *account) work(s session.Session, place session.Place) session.Work {
	w := session.Work{
		Key: s.Key, Place: place, Began: a.turns[0].Began, Ended: a.last().Ended, Head: a.last().Head,
		CutOff: len(a.unanswered()) > 0 && !a.last().Interrupted, Continues: a.turns[0].continues() || s.ForkOf != "",
		Uncommitted: a.ledger.uncommitted(), Snapshot: a.snapshot(),
	}
	for _, c := range a.ledger.commits {
		w.Commits = append(w.Commits, session.Commit{Hash: c.Hash, Subject: c.Text, Pushed: c.pushed})
	}
	for _, t := range a.turns {
		if t.changed() {
			w.Changed = t.Ended
		}
		if !w.HasSignal() {
			w.Signalled = cmp.Or(t.lastStep(pushed), t.lastStep(merged)) != nil
		}
	}
	w.Objective = cmp.Or(a.inForce(a.goal()).gist(lineShown), s.Title)
	w.Outcome = prose.Clip(a.briefOutcome(w), lineShown)
	anyTask := prose.TermsOf(anyTaskWords...)
	w.Topic = slices.DeleteFunc(prose.TermsOf(a.goal().gist(goalShown), a.latest().gist(goalShown)),
		func(term string) bool { return slices.Contains(anyTask, term) })
	w.Weight = a.weight(w, s.Scripted)
	describeByNotes(&w, a.notes(), lineShown)
	return w
}

func (a *account) snapshot() session.Snapshot {
	items := a.happened()
	var told []string
	for _, item := range items {
		told = append(told, item.Text)
	}
	least := worthSaying
	if len(a.statements) <= fewStatements {
		least = worthSayingBriefly
	}
	chosen := a.choose(prose.TermsOf(told...), least)
	items = append(items, a.progress()...)
	for _, s := range chosen {
		items = append(items, a.itemOf(s))
	}
	items = withNotes(append(items, a.next(chosen)...), a.notes())

	snapshot := session.Snapshot{
		Items: identify(items), OpenTodos: []string{}, Decisions: []string{},
		TouchedFiles: append([]string{}, a.ledger.touched()...), ErrorsEncountered: append([]string{}, a.ledger.errors...),
	}
	for _, todo := range a.todos {
		snapshot.OpenTodos = append(snapshot.OpenTodos, todo.Text)
	}
	for _, item := range items {
		if item.Section == session.Decided {
			snapshot.Decisions = append(snapshot.Decisions, item.Text)
		}
	}
	return snapshot
}

func identify(items []session.Item) []session.Item {
	for i, item := range items {
		items[i].ID = session.Hash(string(item.Section), item.Text, strings.Join(item.Events, " "))[:10]
	}
	return items
}

// briefOutcome is the outcome for the index. An error is never one.
func (a *account) briefOutcome(w session.Work) string {
	switch n := len(w.Commits); {
	case w.CutOff && n > 0 && a.ledger.commits[n-1].turn == len(a.turns)-1 && len(w.Uncommitted) == 0:
		return strings.TrimSpace("Committed "+w.Commits[n-1].Hash) + " and stopped without a reply: " + w.Commits[n-1].Subject
	case w.CutOff:
		return "Stopped before its last request was done."
	case n > 0 && a.resetOutcome().Text == "":
		last := w.Commits[n-1]
		return strings.Join(strings.Fields("Committed "+last.Hash+" "+last.Subject), " ")
	}
	if outcome := a.outcome().Text; outcome != "" {
		return outcome
	}
	if len(w.TouchedFiles) > 0 {
		return "Edited " + few(w.TouchedFiles, 2) + "."
	}
	return prose.Clip(prose.Plain(a.last().lastReply().Text), goalShown)
}

func (a *account) weight(w session.Work, scripted bool) session.Weight {
	if len(w.TouchedFiles) > 0 || len(w.Commits) > 0 || len(a.ledger.undone) > 0 || a.ledger.request.Text != "" {
		return session.Changed
	}
	if w.CutOff && (a.last().Failure.Event != "" || a.running != nil || !a.goal().isQuestion() && !scripted) {
		return session.Discussed
	}
	if scripted {
		return session.Trivial
	}
	const longTalk, manyCalls = 4, 8
	calls := 0
	for _, t := range a.turns {
		calls += t.Calls
	}
	leftSomething := slices.ContainsFunc(w.Items, func(item session.Item) bool { return item.Section != session.Happened && item.Role != session.Offer })
	reported := slices.ContainsFunc(a.statements, func(s statement) bool { return s.kind == done || s.kind == decision && s.score >= 3 })
	asksForWork := slices.ContainsFunc(a.turns, func(t *reading) bool { return t.request.isSubstantial() && !t.request.isQuestion() })
	if a.length() >= longTalk || len(a.todos) > 0 || asksForWork && (calls >= manyCalls || leftSomething || reported) {
		return session.Discussed
	}
	return session.Trivial
}
