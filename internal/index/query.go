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

// PostingsIn returns those of a term in a page's data, or nil.
func PostingsIn(page []byte, term string) []byte {
	for own, postings := range Entries(page) {
		if string(own) == term {
			return postings
		} else if string(own) > term {
			break
		}
	}
	return nil
}
