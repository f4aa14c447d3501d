package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// next returns "Start with:" and "Also ready:", from what the session itself left to do.
func (a *account) next(chosen []statement) []session.Item {
	var items []session.Item
	add := func(action string, role session.Role, sources ...said) {
		terms := prose.TermsOf(action)
		repeats := slices.ContainsFunc(items, func(other session.Item) bool {
			return prose.TermsOf(other.Text).Alike(terms) || strings.HasSuffix(other.Text, prose.Stop(strings.TrimPrefix(action, "finish")))
		})
		if action != "" && !repeats && len(items) < 3 {
			item := fact(session.Next, rankEssential-30*len(items), prose.Stop(action), sources...)
			item.Status, item.Role = session.Open, role
			items = append(items, item)
		}
	}
	if call := a.running; call != nil && !call.Background {
		add("check what the unfinished command did", "", said{Event: call.Event})
	}
	if requests := a.unanswered(); len(requests) > 0 && !a.last().Interrupted {
		add("finish the request quoted above", "", requests[0].said)
	}
	for _, status := range []session.TodoStatus{session.TodoStarted, session.TodoPending} {
		if i := slices.IndexFunc(a.todos, func(t session.Todo) bool { return t.Status == status }); i >= 0 {
			add(asAction(prose.Clip(a.todos[i].Text, quoteShown)), "", said{Event: a.todosFrom})
		}
	}
	named := a.namedSteps()
	for _, s := range named {
		role := session.IfUnmerged
		if isAboutCommitting(s) {
			role = session.IfUncommitted
		}
		add(asAction(s.text), role, s.from)
	}
	for _, c := range a.failingChecks() {
		if c.stale {
			add("rerun "+code(c.Text), "", said{Event: c.Event})
		} else if len(a.ledger.edits) > 0 {
			add("fix the failure of "+code(c.Text), "", said{Event: c.Event})
		}
	}
	if i := slices.IndexFunc(chosen, func(s statement) bool { return s.kind == finding && hasSeverity(s.text) }); i >= 0 {
		add("go through the review findings under Open Questions", "", chosen[i].from)
	}
	if files := a.ledger.uncommitted(); len(files) > 0 && a.last().Answered && !slices.ContainsFunc(named, isAboutCommitting) {
		add("review and commit the edits", session.IfUncommitted, said{Event: a.ledger.dirty[files[0]]})
	}
	return items
}

// namedSteps returns what the agent said comes next, in its last reply or a recap after it.
func (a *account) namedSteps() []statement {
	steps := slices.Clone(a.statements)
	if a.last().Answered {
		steps = append(steps, statementsOf(a.last().Recap, false)...)
	} else {
		// In a turn that was cut off, what was to come next may well have come.
		steps = slices.DeleteFunc(steps, func(s statement) bool { return s.turn == len(a.turns)-1 })
	}
	return slices.DeleteFunc(steps, func(s statement) bool {
		return s.kind != nextStep || prose.Words(s.text).StartsWith("await", "awaiting", "ready", "nothing", "none", "wait", "tell me", "confirm whether")
	})
}

// asAction makes text start with a verb, in lower case.
func asAction(text string) string {
	for _, lead := range []string{"I'll ", "I will ", "we'll ", "we need to ", "We need to ", "we should ", "need to ", "to "} {
		text = strings.TrimPrefix(text, lead)
	}
	if rest, optional := strings.CutPrefix(text, "optionally "); optional {
		return strings.TrimRight(rest, ".") + " (optional)"
	}
	first := prose.Words(text).First()
	if slices.Contains([]string{"a", "an", "the", "some", "more", "two", "three", "tests", "docs", "_"}, first) || strings.HasSuffix(first, "ing") && len(first) > 5 {
		return "finish " + prose.Lower(text)
	}
	return prose.Lower(text)
}
