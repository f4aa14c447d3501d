package index

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Locator finds some terms in one text after another.
type Locator struct {
	wanted []Term
	// signs spare most words the stemming, which is slow: a word that has a wanted term contains one.
	signs []string
	// matches holds the wanted terms of each word that has been stemmed.
	matches map[string][]int
}

// NewLocator returns a locator of some terms.
func NewLocator(wanted []Term) *Locator {
	const signBytes = 3
	l := &Locator{wanted: wanted, matches: map[string][]int{}}
	for _, t := range wanted {
		sign := t.Text[:min(signBytes, len(t.Text))]
		// The end of a stem may not be in its word: "try" gives "tri", and "using" gives "use".
		if sign == t.Text {
			sign = sign[:1] + strings.TrimRight(sign[1:], "eiy")
		}
		l.signs = append(l.signs, sign)
		for _, pair := range irregular {
			if strings.HasPrefix(pair[1], sign) {
				l.signs = append(l.signs, pair[0])
			}
		}
	}
	return l
}

// Each calls visit for each word of text that has a wanted term, with its offset and the index of the term.
func (l *Locator) Each(text string, visit func(offset, term int)) {
	end := 0
	eachWord(text, func(word string) {
		// A pair of unspaced characters ends where the word before it did.
		if first, size := utf8.DecodeRuneInString(word); size == len(word) || !isUnspaced(first) {
			end += strings.Index(text[end:], word) + len(word)
		}
		for _, term := range l.matching(word) {
			visit(end-len(word), term)
		}
	})
}

func (l *Locator) matching(word string) []int {
	folded := strings.ReplaceAll(Fold(word), "_", "")
	if !slices.ContainsFunc(l.signs, func(sign string) bool { return strings.Contains(folded, sign) }) {
		return nil
	}
	found, known := l.matches[word]
	if !known {
		parts, whole := termsOf(word)
		for i, t := range l.wanted {
			if t.Text == whole || slices.Contains(parts, t.Text) {
				found = append(found, i)
			}
		}
		l.matches[word] = found
	}
	return found
}
