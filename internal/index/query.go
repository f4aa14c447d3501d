package index

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Term is something to look for.
type Term struct {
	Text string
	// Word is the word of the query that it came from, folded.
	Word string
	// Extra marks a term that makes a match closer, but is not needed for one.
	Extra bool
}

// Terms returns the terms of a text, each once.
func Terms(text string) []Term {
	var terms []Term
	seen := map[string]bool{}
	add := func(text, word string, extra bool) {
		if text != "" && !seen[text] {
			seen[text], terms = true, append(terms, Term{Text: text, Word: Fold(word), Extra: extra})
		}
	}
	eachWord(composed(text), func(word string) {
		parts, whole := termsOf(word)
		for _, part := range parts {
			add(part, word, false)
		}
		add(whole, word, true)
	})
	// In a script without spaces one character says too little, where it is part of a pair.
	pairs := slices.Clone(terms)
	return slices.DeleteFunc(terms, func(t Term) bool {
		first, size := utf8.DecodeRuneInString(t.Text)
		return isUnspaced(first) && size == len(t.Text) &&
			slices.ContainsFunc(pairs, func(pair Term) bool { return pair.Text != t.Text && strings.Contains(pair.Text, t.Text) })
	})
}

// Normal returns text as its folded words with a space around each, which is
// the form in which phrases are compared.
func Normal(text string) string {
	out := []byte{' '}
	eachWord(composed(text), func(word string) {
		if first, size := utf8.DecodeRuneInString(word); !isUnspaced(first) || size == len(word) {
			out = append(append(out, Fold(word)...), ' ')
		}
	})
	return string(out)
}

// Locate calls visit for each word of text that has a wanted term, with its offset and the index of the term.
func Locate(text string, wanted []Term, visit func(offset, term int)) {
	matches := map[string][]int{}
	offset := 0
	eachWord(text, func(word string) {
		found, known := matches[word]
		if !known {
			found = matching(word, wanted)
			matches[word] = found
		}
		if len(found) == 0 {
			return
		}
		offset += max(0, strings.Index(text[offset:], word))
		for _, term := range found {
			visit(offset, term)
		}
	})
}

func matching(word string, wanted []Term) (found []int) {
	// Stemming is slow, and a word that lacks the start of every term needs none.
	folded := Fold(word)
	if !slices.ContainsFunc(wanted, func(t Term) bool { return strings.Contains(folded, t.Text[:min(3, len(t.Text))]) }) && regular(folded) == folded {
		return nil
	}
	parts, whole := termsOf(word)
	for i, t := range wanted {
		if t.Text == whole || slices.Contains(parts, t.Text) {
			found = append(found, i)
		}
	}
	return found
}
