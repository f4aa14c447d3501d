package search

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/prose"
)

const (
	snippetBytes = 240
	// snippetLead is how much comes before the first match.
	snippetLead = 50
)

// snippet returns the stretch of text that has the rarest of the query's terms together.
func (f *finding) snippet(text string) string {
	if len(text) <= snippetBytes {
		return prose.Clip(text, snippetBytes)
	}
	type match struct{ offset, term int }
	var window []match
	counts := make([]int, len(f.rarity))
	start, worth, best := 0, 0.0, 0.0
	f.locator.Each(text, func(offset, term int) {
		if counts[term]++; counts[term] == 1 {
			worth += f.rarity[term]
		}
		for window = append(window, match{offset, term}); offset-window[0].offset > snippetBytes-2*snippetLead; window = window[1:] {
			if counts[window[0].term]--; counts[window[0].term] == 0 {
				worth -= f.rarity[window[0].term]
			}
		}
		if worth > best+1e-9 {
			start, best = window[0].offset, worth
		}
	})
	if start <= snippetLead {
		return prose.Clip(text, snippetBytes)
	}
	lead := prose.Tail(text[:start], snippetLead)
	if i := strings.LastIndex(lead, "\n"); i >= 0 {
		lead = lead[i+1:]
	} else if i := strings.Index(lead, " "); i >= 0 {
		lead = lead[i+1:]
	}
	return "…" + prose.Clip(text[start-len(lead):], snippetBytes)
}

// Matching returns the words of a text that a query finds, as the text spells them.
func Matching(query, text string) []string {
	words := []string{}
	index.NewLocator(readQuery(query, time.Time{}).terms).Each(text, func(offset, _ int) {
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
