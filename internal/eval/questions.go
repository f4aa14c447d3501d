package eval

import (
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/prose"
)

// leavesOpen reports whether either side says in so many words that something is not settled.
func leavesOpen(s prose.Sentence) bool {
	words := prose.Words(s.Text)
	if words.HasAny("no open", "no longer", "is resolved", "is settled", "is answered", "now resolved", "not need to", "don't need to", "no need to", "not have to", "don't have to") ||
		words.StartsWith("none", "resolved", "answering", "to answer", "to settle") {
		return false
	}
	label, _, labelled := strings.Cut(strings.ToLower(s.Text), ": ")
	return labelled && slices.Contains([]string{"open", "still open", "open issue", "open questions", "unresolved", "to decide", "question for you"}, label) ||
		isUnder(s, "open question", "open questions", "unresolved", "to decide") && (prose.IsQuestion(s.Text) || !isUnder(s, "assumptions", "notes")) ||
		words.HasAny("open question", "undecided", "tbd", "to be decided", "yet to decide", "need to decide", "have to decide", "haven't decided", "not decided", "not yet decided",
			"needs a decision", "your call", "up to you", "not sure yet", "don't know yet") ||
		words.HasAny("whether") && words.HasAny("unclear", "unsure", "not sure", "unknown", "don't know", "open", "unresolved", "not settled", "haven't settled", "figure out", "let me know")
}

// isQuestionLeft reports whether a sentence is a question that its message leaves standing.
// The user's do so only if they put them off, since the agent answers the rest.
func isQuestionLeft(message []prose.Sentence, i int, byUser bool) bool {
	const closing = 3
	s, words := message[i], prose.Words(message[i].Text)
	if !prose.IsQuestion(s.Text) || words.StartsWith("or") { // that is the rest of the question before
		return false
	}
	var next prose.Sentence
	if i+1 < len(message) {
		next = message[i+1]
	}
	switch after := prose.Words(next.Text); {
	case byUser:
		return putsOff(after)
	case namesNoMatter(words):
		return false
	default:
		return len(message)-i <= closing && (next.Text == "" || next.Opens) || isUnder(s, "question", "questions") || after.HasAny("assumed", "assuming", "for now", "let me know") ||
			words.HasAny("should", "shall i", "do you want", "want me to", "would you like", "do you prefer")
	}
}

// namesNoMatter spots a question that would fit the end of any reply.
func namesNoMatter(words prose.Phrase) bool {
	const fewTerms = 2
	return words.HasAny("anything else", "how can i help") ||
		slices.ContainsFunc([]string{" what would you like ", " what next ", " what's next ", " which do you want ", " which way "}, func(cue string) bool {
			_, matter, found := strings.Cut(string(words), cue)
			return found && len(prose.TermsOf(matter)) <= fewTerms
		})
}

// putsOff spots words that speak of a question and do not answer it.
func putsOff(words prose.Phrase) bool {
	return words.HasAny("later", "whether", "not sure", "don't know", "no idea", "think about", "not yet", "haven't", "have not", "unanswered", "still open", "remains open",
		"that open", "it open", "left open", "come back to", "revisit", "question") && !words.HasAny("answer", "answered", "answering", "resolved", "settled", "settle", "confirmed")
}

// isOffer spots a question that lapses with any prompt.
func isOffer(q fact) bool {
	return prose.Words(q.text).HasAny("want me to", "like me to", "shall i", "proceed", "go ahead")
}

// takesUp reports whether a prompt responds to a question of the reply before it.
func takesUp(prompt string, q fact) bool {
	words := prose.Words(prompt).Skip("ok", "okay")
	picks := words.Len() <= 3 && strings.ContainsFunc(prompt, unicode.IsDigit)
	return picks || q.terms.Shared(prose.TermsOf(prompt)) >= min(2, words.Len()) ||
		words.Skip("let's").StartsWith("yes", "yeah", "yep", "no", "nope", "sure", "go", "do", "use", "keep", "not", "both", "neither", "the first", "the second", "the former", "the latter")
}

// answers reports whether a later statement is about what a question asked.
func answers(said, q fact) bool {
	shared := q.terms.Shared(said.terms)
	return shared >= 2 && (2*shared >= len(q.terms) || shared >= 3 && 2*shared >= len(said.terms))
}
