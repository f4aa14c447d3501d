package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
)

// constraints returns the sentences in which the user set a rule.
func (r request) constraints() []string {
	return slices.DeleteFunc(slices.Clone(r.typed), func(sentence string) bool {
		words := prose.Words(sentence)
		return prose.IsQuestion(sentence) || len(sentence) > 240 || words.Len() < 2 || words.Len() < 3 && !words.StartsWith("don't", "never") ||
			!words.HasAny(constraintCues...) && !restricts(words) || words.HasAny(notConstraintCues...)
	})
}

// restricts spots a short order that shuts out the alternatives, such as "use tabs only".
func restricts(words prose.Phrase) bool {
	const short = 12
	words = words.Skip(openers...).Skip("please")
	return words.Len() <= short && (words.StartsWith("use") && words.HasAny("only", "not", "exclusively") ||
		words.StartsWith("only edit", "only change", "only touch", "only modify", "only run", "stick to", "stick with") ||
		words.StartsWith("keep", "leave") && words.HasAny("unchanged", "untouched", "alone", "as is"))
}

// act is something that can be forbidden or allowed.
type act struct {
	verb  string
	terms prose.Terms
}

// actOf reads a clause that starts with its verb, without the words that only say when or why.
func actOf(words prose.Phrase) act {
	text := string(words)
	for _, joint := range []string{" because ", " since ", " until ", " for now ", " right now ", " anything ", " anymore "} {
		text, _, _ = strings.Cut(text, joint)
	}
	return act{words.First(), prose.TermsOf(text)}
}

// clausesOf splits a sentence at its pauses and at the joints. Code counts as words, so that two commands differ.
func clausesOf(sentence string, joints ...string) (clauses []prose.Phrase) {
	sentence = strings.ReplaceAll(sentence, "`", "")
	for _, joint := range append([]string{";", " — ", " - "}, joints...) {
		sentence = strings.ReplaceAll(sentence, joint, ",")
	}
	for clause := range strings.SplitSeq(sentence, ",") {
		clauses = append(clauses, prose.Words(clause).Skip(openers...).Skip("please", "and", "now", "then", "just", "yes"))
	}
	return clauses
}

// after returns what follows the first of the leads that words start with.
func after(words prose.Phrase, leads ...string) (prose.Phrase, bool) {
	for _, lead := range leads {
		if words.StartsWith(lead) {
			return words[len(lead)+1:], true
		}
	}
	return words, false
}

// forbidden returns what a rule forbids, and whether that is all that it says.
func forbidden(rule string) (acts []act, whole bool) {
	clauses := clausesOf(rule, " or ", " and ", " but ")
	whole = true
	for _, clause := range clauses {
		rest, bans := after(clause, "do not", "don't", "never", "you must not")
		other, rejects := after(clause, "not")
		switch {
		case rejects && clauses[0].StartsWith("use"):
			acts = append(acts, actOf(" use"+other))
		case bans:
			acts = append(acts, actOf(rest))
		case len(acts) == 0:
			whole = whole && !clause.HasAny(constraintCues...)
		case !clause.StartsWith("it", "it's", "they", "they're", "that", "i", "i'll", "we", "because"):
			acts = append(acts, actOf(clause))
		}
	}
	return acts, whole
}

// allows reports whether a sentence permits or orders an act, and no narrower one.
// outright says that it gives leave in so many words.
func allows(sentence string, banned act) (allowed, outright bool) {
	if prose.IsQuestion(sentence) || prose.Words(sentence).HasAny("if", "once", "when", "after", "unless", "later", "tomorrow", "this time") {
		return false, false
	}
	// These say no more than the bare verb does, as in "push the branch".
	implied := prose.TermsOf("branch changes work everything origin remote")
	for _, clause := range clausesOf(sentence, " and ", " but ") {
		rest, leave := after(clause, "you can", "you may", "feel free to", "it's ok to", "it's fine to", "it is fine to", "go ahead")
		outright = outright || leave
		asked := actOf(rest.Skip("now", "also", "go", "ahead"))
		asked.terms = slices.DeleteFunc(asked.terms, func(term string) bool {
			return slices.Contains(implied, term) && !slices.Contains(banned.terms, term)
		})
		if len(banned.terms) > 0 && asked.verb == banned.verb && slices.Equal(asked.terms, banned.terms) {
			return true, outright
		}
	}
	return false, false
}
