package search

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/index"
)

// Matching returns the words of a text that a query finds, as the text spells them.
func Matching(query, text string) []string {
	words := []string{}
	index.Locate(text, readQuery(query, time.Time{}).terms, func(offset, _ int) {
		word := text[offset:]
		if end := strings.IndexFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' }); end >= 0 {
			word = word[:end]
		}
		if word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	})
	return words
}
