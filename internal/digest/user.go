package digest

import (
	"cmp"
	"strings"

	"github.com/baton/baton/internal/prose"
)

const quoteShown = 200

func quoted(text string) string { return "“" + strings.TrimRight(text, " :,") + "”" }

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
	rules := r.constraints()
	for _, rule := range rules[:min(2, len(rules))] {
		add(r.said, 3.6, "The user said: ", quoted(rule))
	}
	if i == 0 || len(rules) > 0 || len(r.typed) == 0 {
		return found
	}
	before, gist := a.turns[i-1], r.gist(quoteShown)
	acted := t.changed() || t.Calls > 0 && i == len(a.turns)-1
	switch {
	case r.picks() != "":
		if option := optionIn(before.lastReply().Text, r.picks()); option != "" {
			add(r.said, 4.5, "The user chose: ", option)
		}
	case r.assents(), r.isQuestion(), r.pasted != "":
	case r.corrects() && (acted || t.Interrupted):
		add(r.said, 3.4, "The user corrected: ", quoted(gist))
	case r.words.HasAny(directiveCues...) && len(prose.TermsOf(gist)) >= 2 && !t.Interrupted && !r.words.HasAny("commit", "fix"):
		score := 2.6
		if acted || i+1 < len(a.turns) && a.turns[i+1].changed() {
			score = 3.8
		}
		add(r.said, score, "The user decided: ", quoted(gist))
	case acted && r.words.Len() <= 6 && strings.ContainsAny(gist, "0123456789"):
		if asked := lastOffer(before.statements); asked.terms.Shared(prose.TermsOf(gist)) > 0 {
			add(r.said, 4.5, "The user chose ", quoted(gist)+" when told: "+asked.text)
		}
	}
	return found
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

// latest returns the last request that led to work, or with none the last that means something.
func (a *account) latest() (latest request) {
	worked := false
	for i, t := range a.turns {
		acted := t.lastStep(edited) != nil || i+1 < len(a.turns) && !a.turns[i+1].request.isSubstantial() && a.turns[i+1].lastStep(edited) != nil
		if t.request.isSubstantial() && len(t.request.typed) > 0 && (acted || !worked) {
			latest, worked = t.request, acted
		}
	}
	return latest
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
		// The client's own slash commands get no reply either.
		ignored := strings.HasPrefix(t.Prompt.Text, "/") && t.Calls == 0 && t.Failure.Event == ""
		if t.Prompt.Text != "" && !ignored && (len(requests) == 0 || !t.request.assents()) {
			requests = append(requests, t.request)
		}
	}
	return requests
}

// meaningOf returns what a bare "yes" agreed to, or "".
func (a *account) meaningOf(r request) string {
	for i, t := range a.turns[1:] {
		if t.Prompt.Event == r.Event && !r.isSubstantial() {
			before := a.turns[i]
			return cmp.Or(optionIn(before.lastReply().Text, cmp.Or(r.picks(), "none")), lastOffer(before.statements).text)
		}
	}
	return ""
}
