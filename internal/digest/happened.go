package digest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

const (
	goalShown    = 240
	commitsShown = 3
)

// happened returns the two sentences of What Just Happened: what was asked, and what came of it.
func (a *account) happened() []session.Item {
	var items []session.Item
	if goal := a.inForce(a.goal()); goal.Text != "" {
		item := fact(session.Happened, rankEssential, "The user asked "+quoted(goal.gist(goalShown)), goal.said)
		if latest := a.inForce(a.latest()); latest.Event != goal.Event && latest.Text != "" {
			item.Text += ", and later " + quoted(latest.gist(goalShown/2))
			item.Events = append(item.Events, latest.Event)
		}
		item.Text, item.Role = prose.Stop(item.Text), session.Goal
		items = append(items, item)
	}
	if outcome := a.outcome(); outcome.Text != "" {
		items = append(items, outcome)
	}
	return items
}

func (a *account) outcome() session.Item {
	if reset := a.resetOutcome(); reset.Text != "" {
		if len(a.ledger.commits) > 0 {
			rest := a.commitOutcome()
			reset.Text, reset.Events = reset.Text+" Before that: "+prose.Lower(rest.Text), append(reset.Events, rest.Events...)
		}
		return reset
	}
	if len(a.ledger.commits) > 0 {
		return a.commitOutcome()
	}
	if recap := a.recap(); recap.text != "" {
		return fact(session.Happened, rankEssential, recap.text, recap.from)
	}
	best := a.headlineOf(0, len(a.turns), len(a.ledger.edits) > 0)
	if best.text == "" {
		return session.Item{}
	}
	if best.kind == finding {
		count := 0
		for _, s := range a.statements {
			if s.kind == finding && s.from.Event == best.from.Event {
				count++
			}
		}
		if count > 1 {
			best.text = fmt.Sprintf("The agent reported %d open points.", count)
		}
	}
	return fact(session.Happened, rankEssential, prose.Capital(best.text), best.from)
}

// headlineOf returns what speaks for some turns: the last that changed something or, if none edited, the last that was answered.
func (a *account) headlineOf(from, to int, edited bool) (best statement) {
	for i := to - 1; i >= from && best.text == ""; i-- {
		t := a.turns[i]
		if !t.changed() && edited || a.retried(i) {
			continue
		}
		best = headline(t.statements)
		if best.turn, best.n = i, t.N; t.Past != nil {
			best = t.Past.Outcome.statement(i)
		}
		if a.isUndone(statement{turn: i, terms: best.terms}) || a.isStale(best) {
			best = statement{}
		}
	}
	return best
}

// recap returns the agent's own summary of a session with several changes, if it wrote one after the last.
func (a *account) recap() (recap statement) {
	changes := 0
	for _, t := range a.turns {
		if t.changed() {
			changes, recap = changes+1, statement{}
		}
		for _, s := range prose.Read(t.Recap.Text) {
			if _, isNext := cutNextLabel(s.Text); !isNext && !s.Broken && len(s.Text) > len(recap.text) {
				recap = statement{text: s.Text, from: t.Recap}
			}
		}
	}
	if changes < 2 {
		return statement{}
	}
	return recap
}

// headline returns the statement that sums up a reply, which is one of its first.
func headline(statements []statement) (best statement) {
	if n := len(statements); n > 0 {
		statements = slices.DeleteFunc(slices.Clone(statements), func(s statement) bool { return s.from.Event != statements[n-1].from.Event })
	}
	top := 0.0
	for i, s := range statements[:min(4, len(statements))] {
		worth := min(s.score, 3.5) + 2 - 0.7*float64(i)
		if i > 0 && (s.kind == deadEnd || s.kind == decision && statements[0].kind == done && len(statements[0].terms) >= 2) {
			continue // it has its own heading
		}
		if (!s.kind.isOpen() || s.kind == finding && i == 0) && worth > top {
			best, top = s, worth
		}
	}
	return best
}

func (a *account) commitOutcome() session.Item {
	commits := a.ledger.commits
	shown := commits[max(0, len(commits)-commitsShown):]
	item := fact(session.Happened, rankEssential, "")
	var names []string
	for _, c := range shown {
		names, item.Events = append(names, c.name()), append(item.Events, c.Event)
	}
	item.Text = "Committed " + list(names)
	if branch := placeOf(a.turns[commits[len(commits)-1].turn].turn).Branch; branch != "" {
		item.Text += " on " + branch
	}
	if len(commits) > len(shown) {
		item.Text += fmt.Sprintf(", the last of %d commits", len(commits))
	}
	if passed, sources := a.passed(); passed != "" && len(a.ledger.dirty) == 0 {
		item.Text, item.Events = item.Text+"; "+passed, append(item.Events, sources...)
	}
	switch last := commits[len(commits)-1]; {
	case last.pushed:
		item.Text += "; pushed"
	case commits[0].pushed:
		item.Text += "; the last was not pushed in the session"
	default:
		item.Text += "; not pushed in the session"
	}
	if pr := a.ledger.request; pr.Text != "" {
		verb := "opened"
		if a.ledger.merged {
			verb = "merged"
		}
		item.Text += fmt.Sprintf(", PR #%s %s", pr.Text[strings.LastIndex(pr.Text, "/")+1:], verb)
		item.Events = append(item.Events, pr.Event)
	}
	if report := a.briefReport(); report.text != "" && report.terms.Within(prose.TermsOf(item.Text)) < 1 {
		item.Text, item.Events = item.Text+"; the agent said "+quoted(report.text), append(item.Events, report.from.Event)
	}
	item.Text = prose.Stop(item.Text)
	return item
}

// briefReport returns the last word on the committed work, if that is too slight for a line of its own.
func (a *account) briefReport() (report statement) {
	for _, s := range a.statements {
		if s.kind == done && a.isCommitted(s) && (report.text == "" || s.n > report.n) && !prose.Words(s.text).HasAny("commit", "commits") {
			report = s
		}
	}
	if !report.isSlight() || report.leans {
		return statement{}
	}
	return report
}
