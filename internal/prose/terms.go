package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Terms are the sorted stems of the words that carry a text's meaning.
type Terms []string

// TermsOf returns the terms of some texts. Identifiers count by their parts.
func TermsOf(texts ...string) Terms {
	terms := make(Terms, 0, 64)
	for _, text := range texts {
		for text != "" {
			var word string
			if word, text = cutPart(text); len(word) > 1 && !isCommon(word) {
				terms = append(terms, stem(word))
			}
		}
	}
	slices.SortFunc(terms, compare)
	return append(Terms(nil), slices.Compact(terms)...)
}

// cutPart takes the first word, or part of an identifier, off a text, and returns it in lower case.
func cutPart(text string) (part, rest string) {
	for len(text) > 1 && text[0] < '0' {
		text = text[1:]
	}
	end := 0
	for end < len(text) && 'a' <= text[end] && text[end] <= 'z' {
		end++
	}
	if end == len(text) || end > 0 && text[end] < '0' {
		return text[:end], text[end:] // most words are as plain as this
	}
	var previous rune
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			_, size := utf8.DecodeRuneInString(text[i:])
			return strings.ToLower(text[:i]), text[i+size:]
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) || previous >= utf8.RuneSelf && unicode.Is(unicode.Han, previous) {
			return strings.ToLower(text[:i]), text[i:]
		}
		previous = r
	}
	return strings.ToLower(text), ""
}

// compare orders two terms, most of which differ in their first byte.
func compare(a, b string) int {
	if a != "" && b != "" && a[0] != b[0] {
		return int(a[0]) - int(b[0])
	}
	return strings.Compare(a, b)
}

// Union returns the terms that are in any of some lists.
func Union(lists ...Terms) Terms {
	terms := slices.Concat(lists...)
	slices.SortFunc(terms, compare)
	return slices.Compact(terms)
}

// Shared returns how many terms are in both.
func (t Terms) Shared(other Terms) int {
	n := 0
	for i, j := 0, 0; i < len(t) && j < len(other); {
		switch order := compare(t[i], other[j]); {
		case order < 0:
			i++
		case order > 0:
			j++
		default:
			n, i, j = n+1, i+1, j+1
		}
	}
	return n
}

// Within returns the share of t's terms that other has too.
func (t Terms) Within(other Terms) float64 {
	if len(t) == 0 || len(other) == 0 {
		return 0
	}
	return float64(t.Shared(other)) / float64(len(t))
}

// Alike reports whether two texts are about the same thing: most of the
// shorter one is in the longer, and that is more than a word or two.
func (t Terms) Alike(other Terms) bool {
	shared, shorter := t.Shared(other), min(len(t), len(other))
	return shared >= min(3, max(2, shorter)) && shared*10 >= shorter*6
}

// endings lists those that come off a word, by their last letter.
var endings = [256][]string{
	's': {"ations", "ates", "ings", "ies", "es", "s"},
	'n': {"ation"},
	'g': {"ating", "ing"},
	'd': {"ated", "ied", "ed"},
	'e': {"ate", "e"},
	'y': {"ly", "y"},
}

func stem(word string) string {
	for _, ending := range endings[word[len(word)-1]] {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= 3 {
			word = root
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] >= 'a' && word[n-1] <= 'z' {
		return word[:n-1]
	}
	return word
}

func isCommon(word string) bool {
	switch word {
	case "about", "actually", "after", "again", "all", "already", "also", "am", "an", "and", "any", "are", "as", "at", "be",
		"because", "been", "before", "being", "both", "but", "by", "can", "could", "did", "didn", "do", "does", "doesn", "don",
		"done", "each", "for", "from", "get", "had", "has", "have", "here", "how", "if", "in", "instead", "into", "is", "isn",
		"it", "its", "just", "let", "like", "ll", "look", "make", "me", "more", "my", "need", "no", "not", "now", "of", "ok",
		"on", "one", "only", "or", "other", "our", "out", "please", "rather", "re", "same", "should", "so", "some", "still",
		"take", "than", "that", "the", "their", "them", "then", "there", "these", "they", "this", "those", "to", "too", "up",
		"us", "use", "used", "user", "uses", "using", "ve", "via", "want", "was", "we", "were", "what", "when", "where",
		"whether", "which", "while", "why", "will", "with", "would", "yes", "yet", "you", "your",
		// baton's own wording, which says nothing of the matter
		"answered", "asked", "chose", "decided", "decision", "earlier", "question", "said":
		return true
	}
	return false
}
