package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
)

// userDecisions returns what the user decided at the start of a turn. A short
// answer is given together with what it answers.
func (a *account) userDecisions(i int) []statement {
	t := a.turns[i]
	r := t.request
	var found []statement
	add := func(from said, score float64, intro, content string) {
		from.Text = ""
		found = append(found, statement{
			text: intro + content, kind: decision, score: score, turn: i, from: from, terms: prose.TermsOf(content),
		})
	}
	for _, c := range t.Choices {
		add(c.Answer, 4.5, "The user chose ", quoted(prose.Clip(c.Answer.Text, quoteShown))+" when asked: "+prose.Clip(c.Question, quoteShown))
	}
	found = append(found, a.ruleStatements(i)...)
	if i == 0 || a.isUndone(statement{turn: i, terms: r.terms}) || len(r.constraints()) > 0 || len(r.typed) == 0 {
		return found
	}
	before, gist, directive := a.before(i), r.gist(quoteShown), r.directive()
	// Without a change to show for it, or with the next prompt taking it back, it was only a thought.
	followed := t.changed() || !t.Interrupted && (i+1 == len(a.turns) || a.turns[i+1].changed() && !a.turns[i+1].request.isSubstantial())
	if t.Interrupted && i+1 < len(a.turns) && a.turns[i+1].request.words.HasAny(rethinkCues...) {
		followed = false
	}
	switch {
	case r.picks() != "":
		if option := optionIn(before.lastReply().Text, r.picks()); option != "" {
			add(r.said, 4.2, "The user chose: ", prose.Stop(strings.TrimSuffix(option, "?")))
		}
	case followed && t.Answered && r.answers(before.closingQuestion()):
		add(r.said, 4.2, "The user answered ", quoted(gist)+" when asked: "+before.closingQuestion().text)
	case r.assents(), r.isHousekeeping(), r.pasted != "":
	case (r.corrects() || r.doubts()) && !r.isQuestion() && (a.retried(i-1) || r.corrects() && t.changed()):
		add(r.said, 3.8, "The user corrected: ", quoted(gist))
	case followed && len(prose.TermsOf(directive)) >= 2 && !prose.Words(directive).HasAny("fix"):
		add(r.said, 3.6, "The user decided: ", quoted(directive))
	case followed && t.Answered && r.words.Len() <= 6 && strings.ContainsAny(gist, "0123456789"):
		if asked := lastOffer(before.statements); asked.terms.Shared(prose.TermsOf(gist)) > 0 {
			add(r.said, 4.2, "The user chose ", quoted(gist)+" when told: "+asked.text)
		}
	}
	// What the old value leaves out of the snapshot, the new one has to stand in for.
	if len(found) == 0 && slices.ContainsFunc(a.replaced, func(r replacement) bool { return r.turn == i }) {
		add(r.said, 4.2, "The user decided: ", quoted(gist))
	}
	return found
}

// before returns the turn that turn i came right after, or an empty one if the account lacks it.
func (a *account) before(i int) *reading {
	if i == 0 || !a.turns[i-1].leadsTo(a.turns[i].turn) {
		return &reading{turn: &turn{}}
	}
	return a.turns[i-1]
}

// optionIn returns the last list item of a reply that has the marker.
func optionIn(reply, marker string) (option string) {
	for _, s := range prose.Read(reply) {
		if s.Opens && s.Marker == marker {
			option = s.Text
		}
	}
	return option
}

func lastOffer(statements []statement) (last statement) {
	for _, s := range statements {
		if s.kind == offer || s.kind == question {
			last = s
		}
	}
	return last
}

// closingQuestion returns the question that a turn ends on, if it asks for more than leave to go on.
func (t *reading) closingQuestion() statement {
	if n := len(t.statements); n > 0 {
		last := t.statements[n-1]
		if len(last.terms) >= 2 && (last.kind == question || last.kind == offer && prose.Words(last.text).HasAny("or")) && !isAboutCommitting(last) {
			return last
		}
	}
	return statement{}
}

// answers reports whether the request is a short answer to a question.
func (r request) answers(asked statement) bool {
	const short = 12
	if asked.text == "" || r.words.Len() > short || r.isQuestion() || r.isHousekeeping() || r.pasted != "" || r.words.HasAny(correctionCues...) {
		return false
	}
	// "Yes" is no answer to "this or that?"
	if r.words.StartsWith("yes", "yeah", "yep", "no", "nope") {
		return !prose.Words(asked.text).HasAny("or")
	}
	return r.terms.Within(asked.terms) >= 0.5
}

// goal returns the first request that means something by itself.
func (a *account) goal() request {
	var first request
	for _, t := range a.turns {
		if t.request.isSubstantial() {
			return t.request
		}
		if first.Text == "" {
			first = t.request
		}
	}
	return first
}

// latest returns the last request that set a task, if that is another task than the goal.
func (a *account) latest() request {
	const ownWords = 3
	for i, t := range slices.Backward(a.turns) {
		r := t.request
		if r.words.HasAny(undoCues...) && slices.ContainsFunc(a.ledger.undone, func(u undoing) bool { return u.at == i && u.turn < i }) {
			return r
		}
		if r.isHousekeeping() || t.lastStep(edited) == nil && len(a.ledger.edits) > 0 {
			continue
		}
		terms := prose.TermsOf(r.gist(goalShown / 2))
		plain := r.pasted == "" && !r.isQuestion() && !r.agrees() && !r.corrects() && !r.words.StartsWith(doubtOpeners...)
		if plain && t.Answered && len(terms)-terms.Shared(prose.TermsOf(a.goal().gist(goalShown))) >= ownWords {
			return r
		}
		break
	}
	return request{}
}

// unanswered returns the requests at the end that got no reply, oldest first.
// A bare "continue" stands for the request before it.
func (a *account) unanswered() []request {
	start := len(a.turns)
	for start > 0 && !a.turns[start-1].Answered && (start == len(a.turns) || !a.turns[start-1].Interrupted || a.turns[start].request.assents()) {
		start--
	}
	var requests []request
	for _, t := range a.turns[start:] {
		// The client's own slash commands get no reply either, and a parting word needs none.
		ignored := (strings.HasPrefix(t.Prompt.Text, "/") || t.request.signsOff()) && t.Calls == 0 && t.Failure.Event == ""
		if t.Prompt.Text != "" && !ignored && (len(requests) == 0 || !t.request.assents()) {
			requests = append(requests, t.request)
		}
	}
	return requests
}

// meaningOf returns what a bare "yes" agreed to, or "".
func (a *account) meaningOf(r request) string {
	for i, t := range a.turns[1:] {
		if t.Prompt.Event == r.Event && !r.isSubstantial() && !strings.HasPrefix(r.Text, "/") {
			before := a.before(i + 1)
			return cmp.Or(optionIn(before.lastReply().Text, cmp.Or(r.picks(), "none")), lastOffer(before.statements).text)
		}
	}
	return ""
}
