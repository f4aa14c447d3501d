package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// NoReplyYet opens the item for a request that no limit, error or interruption put an end to.
const NoReplyYet = "This request has no reply yet"

const (
	requestShown = 1600
	planShown    = 1100
	todosShown   = 8
	filesNamed   = 4
)

// progress returns what the calls show to be unfinished.
func (a *account) progress() []session.Item {
	items := slices.Concat(a.cutOff(), a.plan())
	open := func(rank int, text string, sources ...said) *session.Item {
		item := fact(session.InProgress, rank, text, sources...)
		item.Status = session.Open
		items = append(items, item)
		return &items[len(items)-1]
	}
	if call := a.running; call != nil && call.Background {
		open(rankFact, "Left running, with no result recorded: "+code(call.Command)+".", said{Event: call.Event})
	} else if call != nil {
		open(rankEssential, "The last command never finished, so its result is unknown: "+code(call.Command)+".", said{Event: call.Event})
		if message := commitMessageIn(call.Command); message != "" {
			open(rankFact/2, "It was to commit "+quoted(abridgeLine(message, 5*quoteShown/2)), said{Event: call.Event})
		}
	} else if s := a.finalStep(); s.Kind == stopped {
		open(rankFact, "The last command was stopped or denied: "+code(s.Text)+".", said{Event: s.Event})
	} else if s.Kind == errored {
		open(rankFact, code(s.Text)+" failed: "+quoted(s.Detail), said{Event: s.Event})
	}
	if files := a.ledger.uncommitted(); len(files) > 0 {
		item := open(rankEssential, "Edited, not committed: "+few(files, filesNamed)+".", said{Event: a.ledger.dirty[files[0]]})
		item.Role = session.IfUncommitted
	}
	for _, c := range a.failingChecks() {
		text := code(c.Text) + " failed when last run"
		if c.Detail != "" {
			text += ": " + quoted(c.Detail)
		}
		if c.stale {
			text += "; it was not rerun after later edits"
		}
		open(rankFact, text+".", said{Event: c.Event})
	}
	// With all committed, the outcome says this.
	if passed, sources := a.passed(); passed != "" && (len(a.ledger.commits) == 0 || len(a.ledger.dirty) > 0) {
		item := fact(session.InProgress, rankFact/2, prose.Capital(passed)+".")
		if item.Events = sources; len(a.ledger.edits) == 0 {
			item.Rank /= 2
		}
		items = append(items, item)
	}
	for _, t := range a.abandoned() {
		open(rankFact/2, "The user interrupted the work on "+quoted(t.request.gist(quoteShown))+" after edits to "+
			few(replay([]*turn{t.turn}).touched(), 2)+", and went on to something else.", t.Prompt)
	}
	for i, t := range slices.Backward(a.turns) {
		if t.request.confirms() && i > 0 {
			items = append(items, fact(session.InProgress, rankFact/2, "The user tried it and said "+quoted(t.request.gist(quoteShown)), t.Prompt))
		}
		if t.request.confirms() || t.lastStep(edited) != nil {
			break
		}
	}
	for i, todo := range a.todos {
		state := "To do: "
		if todo.Status == session.TodoStarted {
			state = "Started: "
		}
		rank := rankFact - i
		if i >= todosShown {
			rank = 1
		}
		open(rank, state+prose.Stop(prose.Clip(todo.Text, quoteShown)), said{Event: a.todosFrom})
	}
	return items
}

// cutOff quotes the requests that got no reply, and says how far the agent had got.
func (a *account) cutOff() []session.Item {
	requests := a.unanswered()
	if len(requests) == 0 {
		return nil
	}
	last := a.last()
	why := NoReplyYet
	switch {
	case last.Interrupted:
		why = "The user interrupted the agent during this request"
	case isLimit(last.Failure.Text):
		why = "The agent hit a usage limit before it finished this request"
	case last.Failure.Event != "":
		why = "The model's service failed before the agent finished this request"
	}
	var items []session.Item
	requests = requests[max(0, len(requests)-3):]
	for i, r := range requests {
		item := fact(session.InProgress, rankEssential+1, why+":", r.said)
		if i > 0 {
			item.Text = "The user then added:"
		} else if meaning := a.meaningOf(r); meaning != "" {
			item.Text = why + ", which answers " + quoted(meaning) + ":"
		}
		item.Role, item.Status, item.Quote = session.Unanswered, session.Open, abridge(r.Text, requestShown/len(requests))
		items = append(items, item)
	}
	if remark := last.Remark; remark.Text != "" {
		items = append(items, fact(session.InProgress, rankFact/2, "The agent's last words were "+quoted(prose.Clip(prose.Plain(remark.Text), quoteShown)), remark))
	}
	return items
}

func isLimit(failure string) bool {
	return prose.Words(failure).HasAny("429", "limit", "limits", "quota", "credit", "credits")
}

// plan quotes the last plan, unless it has been carried out.
func (a *account) plan() []session.Item {
	for i, t := range slices.Backward(a.turns) {
		if t.Plan.Text == "" {
			continue
		}
		since := a.turns[i:]
		worked := slices.ContainsFunc(since, func(t *reading) bool { return t.changed() && t.Answered })
		item := fact(session.InProgress, rankEssential, "The user approved this plan:", t.Plan)
		item.Status, item.Quote = session.Open, abridge(t.Plan.Text, planShown)
		switch {
		case t.Approved && (!worked || len(a.todos) > 0 || len(a.unanswered()) > 0 && len(a.ledger.commits) == 0 && len(since) <= 3):
			return []session.Item{item}
		case t.Approved:
			title, _, _ := strings.Cut(strings.TrimLeft(t.Plan.Text, "# \n"), "\n")
			return []session.Item{fact(session.Decided, rankFact/2, "The user approved the plan "+quoted(prose.Clip(title, quoteShown))+".", t.Plan)}
		case len(since) == 1:
			item.Text = "This plan was proposed, and is not approved:"
			return []session.Item{item}
		}
		break
	}
	return nil
}

// finalStep returns the last step of a turn that got no reply.
func (a *account) finalStep() step {
	if t := a.last(); !t.Answered && len(t.Steps) > 0 {
		return t.Steps[len(t.Steps)-1]
	}
	return step{}
}

func (a *account) failingChecks() []check {
	failing := slices.DeleteFunc(slices.Clone(a.ledger.checks), func(c check) bool { return !c.Failed })
	// The same error from a narrower command says nothing more.
	failing = slices.CompactFunc(failing, func(x, y check) bool { return x.Detail != "" && x.Detail == y.Detail && x.stale == y.stale })
	return failing[max(0, len(failing)-2):]
}

// passed says which checks the work has passed as it stands, with the events that show it.
func (a *account) passed() (text string, events []string) {
	const mostRuns = 2
	var runs, others []string
	fixed := false
	for _, c := range slices.Backward(a.ledger.checks) {
		words := prose.Words(c.Text)
		if c.Failed || c.stale {
			continue
		}
		events = append(events, c.Event)
		if words.HasAny("test", "tests", "unittest") || words.StartsWith(checkers[:testRunners]...) {
			runs, fixed = append(runs, code(c.Text)), fixed || c.failedBefore
		}
		for _, kind := range []string{"lint", "build"} {
			if words.HasAny(kind) && !slices.Contains(others, kind) {
				others = append(others, kind)
			}
		}
	}
	if len(runs) > 0 {
		// The runs with the fewest arguments are likely the widest.
		slices.SortStableFunc(runs, func(x, y string) int { return len(x) - len(y) })
		others = slices.Insert(others, 0, "tests ("+strings.Join(runs[:min(mostRuns, len(runs))], ", ")+")")
	}
	if len(others) == 0 {
		return "", nil
	}
	if text = list(others) + " passed"; len(a.ledger.edits) > 0 {
		text += " after the last edit"
	}
	if fixed {
		text += ", having failed before"
	}
	return text, events
}

// abandoned returns the earlier turns that were interrupted with edits half made, which no later turn came back to.
func (a *account) abandoned() (turns []*reading) {
	for i, t := range a.turns[:len(a.turns)-1] {
		if !t.Interrupted || i <= a.ledger.cleanAt && len(a.ledger.commits) > 0 || t.lastStep(edited) == nil || a.turns[i+1].changed() {
			continue
		}
		files := replay([]*turn{t.turn}).touched()
		if !slices.ContainsFunc(a.turns[i+1:], func(later *reading) bool { return replay([]*turn{later.turn}).edits[files[0]] > 0 }) {
			turns = append(turns, t)
		}
	}
	return turns
}

// abridgeLine returns the whole sentences at the start of text that fit in limit, on one line.
func abridgeLine(text string, limit int) string {
	line := ""
	for _, s := range prose.Read(text) {
		if len(line)+len(s.Text) < limit {
			line += " " + s.Text
		}
	}
	return strings.TrimSpace(line)
}
