// Package literal finds what one text has taken from another: its paths, hashes,
// numbers and quotations ([FactsIn]), and its orders ([OrdersIn]).
package literal

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Fact is a part of a sentence that must be in its source to the letter.
type Fact struct {
	Kind Kind
	Text string
}

// Kind says what a fact is.
type Kind int

// The kinds.
const (
	Quotation Kind = iota
	Path
	Hash
	Number
)

// patterns gives quotation a group for each way to write one, and token a group for each other kind of fact, in order.
var patterns = sync.OnceValue(func() (p struct{ quotation, token *regexp.Regexp }) {
	p.quotation = regexp.MustCompile("`([^`]+)`?" + `|"([^"]*)"?|“([^”]+)”?|«([^»]+)»?|「([^」]+)」?|(?:^|[\s(])['‘](\S.*?)['’](?:$|[\s.,;:!?)])`)
	p.token = regexp.MustCompile(`([\w.~:@%?=&+-]*[/\\][\w./\\~:@%?=&+-]*\w|[\w.-]*\w\w\.[A-Za-z][A-Za-z0-9]{0,7}\b|\b[A-Za-z]\.[a-z]{2,4}\b|\B\.[a-z]{3,}\b)` +
		`|\b([0-9a-fA-F]{7,})\b|\b(\d{2,})`)
	return p
})

// FactsIn returns the facts of a sentence.
func FactsIn(sentence string) (facts []Fact) {
	for _, groups := range patterns().quotation.FindAllStringSubmatch(sentence, -1) {
		// A quotation may leave something out, and take the sentence's punctuation in.
		for part := range strings.SplitSeq(strings.ReplaceAll(strings.Join(groups[1:], ""), "...", "…"), "…") {
			if part = strings.TrimSuffix(strings.Trim(part, " .,;:!?"), "()"); part != "" {
				facts = append(facts, Fact{Quotation, part})
			}
		}
	}
	for _, groups := range patterns().token.FindAllStringSubmatch(sentence, -1) {
		for i, text := range groups[1:] {
			if text != "" {
				facts = append(facts, Fact{Path + Kind(i), strings.TrimPrefix(text, "./")})
			}
		}
	}
	return facts
}

// In reports whether a flattened text has the fact, and not just as the tail of a longer word.
// Only a hash may be the head of one.
func (f Fact) In(text string) bool {
	want := Flatten(f.Text)
	joins := func(a, b byte) bool {
		if f.Kind == Number {
			return isDigit(a) && isDigit(b)
		}
		return isWord(a) && isWord(b)
	}
	for at := 0; want != ""; at++ {
		i := strings.Index(text[at:], want)
		if i < 0 {
			return false
		}
		at += i
		end := at + len(want)
		if (at == 0 || !joins(text[at-1], want[0])) && (f.Kind == Hash || end == len(text) || !joins(text[end-1], text[end])) {
			return true
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'z' }

// Flatten takes out what a faithful copy may change: case, spacing, emphasis and the style of quotes and slashes.
func Flatten(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch r {
		case '`', '*', '"', '“', '”', '\'', '‘', '’':
			return -1
		case '\\':
			return '/'
		}
		return unicode.ToLower(r)
	}, text)), " ")
}
