package eval

import (
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/prose"
)

// These rules go by a sentence's wording alone, and know only English. They would
// rather miss a decision than count what is none. They must not be shared with package
// digest, nor tuned to agree with it: a measure would then be true by construction.

func withoutPreamble(text string) prose.Phrase {
	return prose.Words(text).Skip("ok", "okay", "alright", "yes", "yeah", "yep", "no", "so", "then", "and", "but", "also", "actually", "please", "now", "well", "hmm", "just")
}

func isHypothetical(words prose.Phrase) bool {
	return words.HasAny("if", "unless", "could", "might", "maybe", "would", "whether", "either", "option", "consider", "recommend", "suggest")
}

// statesChoice spots the words with which either side says that something is settled.
func statesChoice(words prose.Phrase) bool {
	return words.StartsWith("decision", "decided", "chose", "went with", "going with", "opted", "sticking with") ||
		words.HasAny("i decided", "we decided", "i've decided", "we've decided", "we have decided", "i chose", "we chose", "i opted", "we opted", "i picked", "we picked",
			"i went with", "we went with", "settled on", "we agreed", "we will use", "we'll use", "we'll go with", "i'll go with", "we're going with", "we are going with", "ruled out")
}

// isOrder reports whether the user picks one way over another, or lays down a rule. A task is neither.
func isOrder(s prose.Sentence) bool {
	const longestRule = 16 // a longer sentence mostly cites a rule, to report a fault
	words := withoutPreamble(s.Text)
	switch {
	case words.HasAny("stick to", "stick with", "let's go with", "change of plan", "change in plan"):
		return !words.HasAny("if", "whether") && !words.StartsWith("should", "can", "could", "do")
	case prose.IsQuestion(s.Text) || isHypothetical(words):
		return false
	case statesChoice(words), words.StartsWith("never", "always", "from now on"), words.HasAny("must never", "must always", "must not") && words.Len() <= longestRule:
		return !words.StartsWith("never mind")
	case words.StartsWith("don't", "do not"):
		return !words.HasAny("know", "understand", "think", "see", "worry", "forget")
	}
	wish := words.Skip("let's", "lets", "we", "i'd", "i", "like", "want", "to", "should", "will", "still", "just", "rather")
	return wish.StartsWith("use", "go with", "keep", "switch to", "migrate to", "prefer") && !wish.StartsWith("keep going", "keep on") ||
		wish != words && wish.StartsWith("not", "drop") || words.HasAny("instead of", "rather than") && words.StartsWith("let's", "we", "make", "put", "store", "do")
}

// isChoice reports whether the agent says that it took one way and not another. A report of what now works differently is no choice.
func isChoice(s prose.Sentence) bool {
	words := withoutPreamble(s.Text).Skip("note")
	switch {
	case prose.IsQuestion(s.Text) || s.Broken, words.Len() <= 5 && words.HasAny("that", "this"): // the last names nothing
		return false
	case statesChoice(words), (isUnder(s, "decision", "decisions") || s.Listed && isUnder(s, "skipped", "left as is")) &&
		!isUnder(s, "need", "needed", "open", "your", "pending", "tests"):
		return true
	case isHypothetical(words):
		return false
	}
	deed := words.Skip("i", "we", "i've", "we've", "i'll", "we'll", "i'm", "let", "me", "have", "will", "also", "just", "deliberately", "intentionally")
	contrasts := words.HasAny("instead of", "rather than", "in favour of", "in favor of", "deliberately", "intentionally", "on purpose")
	reasoned := words.HasAny("because", "since", "to avoid")
	if undone := deed.Skip("did", "not", "didn't"); undone != deed {
		return undone.StartsWith("add", "change", "touch", "implement", "use", "rename", "remove", "include") && (contrasts || reasoned || words.HasAny("so"))
	}
	if deed.StartsWith("kept", "left", "avoided") {
		return contrasts || reasoned || words.HasAny("untouched", "alone", "as is", "unchanged")
	}
	return deed.StartsWith("use", "used", "using", "go with", "keep", "switch", "switched") && deed != words && (contrasts || reasoned) ||
		deed.StartsWith("used", "made", "put", "switched", "moved", "stored", "implemented") && contrasts || words.HasAny("now uses") && contrasts && reasoned
}

// isUnder reports whether the nearest heading or lead-in, or the sentence's own label, has one of some words.
func isUnder(s prose.Sentence, cues ...string) bool {
	const longest = 5
	return slices.ContainsFunc(append(s.Under[max(0, len(s.Under)-1):len(s.Under):len(s.Under)], s.Label), func(heading string) bool {
		words := prose.Words(heading)
		return s.Opens && words.Len() <= longest && words.HasAny(cues...)
	})
}

// leavesOpen reports whether either side says in so many words that something is not settled.
func leavesOpen(s prose.Sentence) bool {
	words := prose.Words(s.Text)
	if words.HasAny("no open", "no longer", "is resolved", "is settled", "is answered", "now resolved", "not need to", "don't need to", "no need to", "not have to", "don't have to") || words.StartsWith("none", "resolved") {
		return false
	}
	return isUnder(s, "open question", "open questions", "unresolved") && (prose.IsQuestion(s.Text) || !isUnder(s, "assumptions", "notes")) || words.HasAny("open question", "undecided", "to be decided", "yet to decide",
		"need to decide", "have to decide", "haven't decided", "not decided", "not yet decided", "unclear whether", "not sure whether", "still open whether", "your call", "up to you")
}

// asksUser reports whether a reply's sentence is a question for the user: one that the reply does not go on to answer.
func asksUser(reply []prose.Sentence, i int) bool {
	const closing = 3
	s, words := reply[i], prose.Words(reply[i].Text)
	if !prose.IsQuestion(s.Text) || words.HasAny("anything else", "how can i help", "what would you like", "what next", "what's next", "which do you want", "which way") ||
		words.StartsWith("or") { // that is the rest of the question before
		return false
	}
	return len(reply)-i <= closing && (i+1 == len(reply) || reply[i+1].Opens) || words.HasAny("should", "shall i", "do you want", "want me to", "would you like", "do you prefer")
}

// takesUp reports whether a prompt responds to a question of the reply before it. An offer lapses with any prompt.
func takesUp(prompt string, q fact) bool {
	words := prose.Words(prompt)
	if words.HasAny("later", "not sure", "don't know", "think about", "leave that open", "leave it open") {
		return false
	}
	picks := words.Len() <= 3 && strings.ContainsFunc(prompt, unicode.IsDigit)
	return picks || prose.Words(q.text).HasAny("want me to", "like me to", "shall i", "proceed", "go ahead") || q.terms.Shared(prose.TermsOf(prompt)) >= min(2, words.Len()) ||
		words.StartsWith("yes", "yeah", "yep", "no", "nope", "sure", "go ahead", "do", "let's", "both", "neither", "the first", "the second", "the former", "the latter")
}

// answers reports whether a later statement is about what a question asked.
func answers(said, q fact) bool {
	shared := q.terms.Shared(said.terms)
	return shared >= 2 && (2*shared >= len(q.terms) || shared >= 3 && 2*shared >= len(said.terms))
}
