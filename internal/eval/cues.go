package eval

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
)

// These rules, and those in questions.go, go by a sentence's wording alone, and know only English.
// They would rather miss a decision than count what is none. They must not be shared with package
// digest, nor tuned to agree with it: a measure would then be true by construction.

func withoutPreamble(text string) prose.Phrase {
	return prose.Words(text).Skip("ok", "okay", "alright", "yes", "yeah", "yep", "no", "so", "then", "and", "but", "also", "actually", "please", "now", "well", "hmm", "just", "note")
}

// isHypothetical looks at what a sentence claims, and not at its reason, which often tells what would have been.
func isHypothetical(words prose.Phrase) bool {
	claim := string(words)
	for _, joint := range []string{" because ", " since ", " which ", " so "} {
		claim, _, _ = strings.Cut(claim, joint)
	}
	for _, wish := range []string{" would like ", " would rather ", " would prefer "} {
		claim = strings.Replace(claim, wish, " ", 1)
	}
	return prose.Words(claim).HasAny("if", "unless", "could", "might", "maybe", "would", "whether", "either", "option", "consider", "recommend", "suggest")
}

func contrasts(words prose.Phrase) bool {
	return words.HasAny("instead of", "rather than", "in favour of", "in favor of", "deliberately", "intentionally", "on purpose")
}

// statesChoice spots the words with which either side says that something is settled.
func statesChoice(words prose.Phrase) bool {
	verbs := []string{
		"decided", "chose", "chosen", "opted", "picked", "rejected", "ruled out", "settled on", "agreed to", "agreed on", "agreed that", "went with", "went for",
		"gone with", "go with", "going with", "stick with", "sticking with", "stuck with", "standardise on", "standardize on", "standardised on", "standardized on",
	}
	if words.Skip("the", "our", "my", "final", "design", "key", "architecture").StartsWith("decision") || words.HasAny("we will use", "we'll use") && !isHypothetical(words) {
		return true
	}
	if !words.HasAny(verbs...) || words.HasAny("picked up", "picked it up") {
		return false
	}
	if words.StartsWith(verbs...) {
		return !words.StartsWith("rejected", "chosen", "picked") || words.HasAny("because", "over") || contrasts(words)
	}
	// The verb must be the speaker's own deed: "the server rejected" is none, nor is "if we go with".
	before := ""
	for rest := words; rest.First() != ""; before, rest = rest.First(), rest.Skip(rest.First()) {
		speaks := rest.StartsWith("i", "we", "i've", "we've", "i'll", "we'll", "i'm", "we're", "let's", "team", "it was")
		supposes := slices.Contains([]string{"if", "once", "when", "whether", "unless", "until", "before", "should", "could", "can", "shall", "suggest", "recommend"}, before)
		deed := rest.Skip(rest.First(), "have", "has", "was", "will", "am", "are", "also", "just", "already", "therefore", "ultimately", "finally", "deliberately", "intentionally")
		if speaks && !supposes && deed.StartsWith(verbs...) {
			return true
		}
	}
	return words.HasAny("was chosen", "were chosen", "was ruled out", "is ruled out")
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
	case statesChoice(words), words.StartsWith("never", "always", "from now on", "going forward"), words.HasAny("must never", "must always", "must not") && words.Len() <= longestRule:
		return !words.StartsWith("never mind")
	case words.StartsWith("don't", "do not"):
		return !words.HasAny("know", "understand", "think", "see", "worry", "forget")
	}
	wish := words.Skip("let's", "lets", "we", "we'll", "we're", "are", "going", "i'd", "i", "would", "like", "want", "need", "to", "should", "must", "will", "still", "just", "only", "rather")
	return wish.StartsWith("use", "go with", "keep", "switch to", "switching to", "migrate to", "prefer", "avoid", "stop using") && !wish.StartsWith("keep going", "keep on", "keep getting", "keep seeing") ||
		wish != words && wish.StartsWith("not", "won't", "drop") && !words.StartsWith("i") && !wish.StartsWith("not sure") ||
		(contrasts(words) || words.HasAny("instead")) && words.StartsWith("let's", "we", "we'll", "we're", "make", "put", "store", "do")
}

// isChoice reports whether the agent says that it took one way and not another. A report of what now works differently is no choice.
func isChoice(s prose.Sentence) bool {
	words := withoutPreamble(s.Text)
	switch {
	case prose.IsQuestion(s.Text) || s.Broken, words.Len() <= 5 && words.HasAny("that", "this"): // the last names nothing
		return false
	case statesChoice(words), (isUnder(s, "decision", "decisions", "decided") || s.Listed && isUnder(s, "skipped", "left as is")) &&
		!isUnder(s, "need", "needed", "open", "your", "pending", "tests"):
		return true
	case isHypothetical(words):
		return false
	}
	deed := words.Skip("i", "we", "i've", "we've", "i'll", "we'll", "i'm", "we're", "let's", "let", "me", "have", "will", "am", "are", "going", "to", "also", "just", "deliberately", "intentionally")
	reasoned := words.HasAny("because", "since", "to avoid")
	if undone := deed.Skip("did", "not", "didn't", "won't"); undone != deed {
		return undone.StartsWith("add", "change", "touch", "implement", "use", "rename", "remove", "include", "support") && (contrasts(words) || reasoned || words.HasAny("so"))
	}
	switch {
	case deed.StartsWith("kept", "left", "avoided"):
		return contrasts(words) || reasoned || words.HasAny("untouched", "alone", "as is", "unchanged")
	case deed.StartsWith("used", "switched", "switching", "replaced", "dropped"), deed != words && deed.StartsWith("use", "using", "keep", "keeping", "switch"):
		return contrasts(words) || reasoned
	}
	return contrasts(words) && (deed.StartsWith("using", "made", "put", "moved", "stored", "store", "implemented") || words.HasAny("now uses") && reasoned)
}

// isUnder reports whether the nearest heading or lead-in, or the sentence's own label, has one of some words.
func isUnder(s prose.Sentence, cues ...string) bool {
	const longest = 5
	return slices.ContainsFunc(append(s.Under[max(0, len(s.Under)-1):len(s.Under):len(s.Under)], s.Label), func(heading string) bool {
		words := prose.Words(heading)
		return s.Opens && words.Len() <= longest && words.HasAny(cues...)
	})
}
