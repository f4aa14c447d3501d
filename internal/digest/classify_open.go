package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
)

// asksForOrders spots a closing question that names no matter, and would fit the end of any reply.
func asksForOrders(sentence string, words prose.Phrase) bool {
	return prose.IsQuestion(sentence) && words.Only(courtesyWords...)
}

// asksSomething sorts a sentence that leaves something open, and scores any other 0.
func asksSomething(s prose.Sentence, words prose.Phrase, in setting) (statementKind, float64) {
	entry, asks := s.Listed && s.Opens && !s.Nested, prose.IsQuestion(s.Text)
	nearest := prose.Words(strings.Join(s.Under[max(0, len(s.Under)-1):], ""))
	closed := nearest.HasAny(closedHeadings...) || words.StartsWith(doneVerbs...) || isAllClear(words) || words.StartsWith("none", "nothing")
	if nearest.StartsWith("not") && nearest.HasAny(openHeadings...) {
		// What is listed as not done is open, unless it was decided against for a reason.
		closed = words.HasAny(reasonCues...)
	}
	switch {
	case entry && nearest.StartsWith(nextHeadings...):
		return nextStep, 4
	case words.HasAny(plainlyOpenCues...) && !closed && !words.HasAny("no open", "no longer") && (asks || !words.HasAny("pr")):
		return finding, 4.5
	case words.HasAny(offerCues...) && (in.closing || asks):
		return offer, 3
	case asks && nearest.HasAny("open", "questions"):
		return finding, 4
	case asks && in.closing && !s.Listed:
		return question, 3
	case asks:
	case words.HasAny(unverifiedCues...):
		return unverified, 4.5
	case closed:
	case s.Opens && hasSeverity(s.Text):
		return finding, 5
	case entry && listsOpenPoints(s.Under):
		return finding, 4
	case words.HasAny(openCues...) && !words.HasAny("if", "no longer") && !s.Leans:
		return finding, 3
	}
	return remark, 0
}

// listsOpenPoints reports whether a list under these headings is one of things to be dealt with.
func listsOpenPoints(under []string) bool {
	for i, heading := range under {
		words := prose.Words(heading)
		if i == len(under)-1 && words.HasAny(openHeadings...) && !words.StartsWith(doneVerbs...) || words.HasAny("findings") && words.Len() <= 4 {
			return true
		}
	}
	return false
}

// hasSeverity spots a review finding such as "High: …" or "[P2] …".
func hasSeverity(text string) bool {
	label := strings.TrimLeft(text, "[(")
	end := strings.IndexAny(label, ":])—")
	return end > 0 && slices.Contains(severities, strings.ToLower(strings.TrimSpace(label[:end])))
}

// cutNextLabel takes "Next:" or the like off the front of a sentence, and returns any other whole.
func cutNextLabel(sentence string) (step string, ok bool) {
	if label, step, found := strings.Cut(sentence, ": "); found && slices.Contains(nextLabels, strings.ToLower(label)) {
		return step, true
	}
	for _, lead := range nextLeads {
		if strings.EqualFold(prose.Head(sentence, len(lead)), lead) {
			// "Next, I wired it in" tells of the past.
			step = sentence[len(lead):]
			if words := prose.Words(step).Skip("i", "we"); !words.StartsWith(doneVerbs...) && !strings.HasSuffix(strings.TrimSuffix(words.First(), "eed"), "ed") {
				return step, true
			}
		}
	}
	if _, step, ok = strings.Cut(sentence, "ext step is to "); ok {
		return step, true
	}
	return sentence, false
}
