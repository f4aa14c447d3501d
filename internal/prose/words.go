package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Phrase is text reduced to lower-case words, for spotting cues in it.
type Phrase string

// Words returns the words of text. Code in backticks counts as one word, so
// that no cue is found inside it.
func Words(text string) Phrase {
	out := make([]byte, 1, len(text)+2)
	out[0] = ' '
	quoted := false
	for _, r := range text {
		switch {
		case r == '`':
			if quoted = !quoted; quoted {
				out = append(out, "_ "...)
			}
		case quoted:
		case r == '\'' || r == '’':
			out = append(out, '\'')
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			out = append(out, byte(r))
		case 'A' <= r && r <= 'Z':
			out = append(out, byte(r)+'a'-'A')
		case r >= utf8.RuneSelf && unicode.IsLetter(r):
			out = append(out, string(unicode.ToLower(r))...)
		case out[len(out)-1] != ' ':
			out = append(out, ' ')
		}
	}
	if out[len(out)-1] != ' ' {
		out = append(out, ' ')
	}
	return Phrase(out)
}

// HasAny reports whether the phrase holds one of the cues, as whole words.
func (p Phrase) HasAny(cues ...string) bool {
	// One pass notes how the words begin, which rules out most of a long list.
	var starts [4]uint64
	for i := 1; i+1 < len(p); i++ {
		if p[i-1] == ' ' {
			key := p[i]*37 + p[i+1]
			starts[key/64] |= 1 << (key % 64)
		}
	}
	for _, cue := range cues {
		if len(cue) > 1 {
			if key := cue[0]*37 + cue[1]; starts[key/64]&(1<<(key%64)) == 0 {
				continue
			}
		}
		for at := 1; at < len(p); {
			i := strings.Index(string(p[at:]), cue)
			if i < 0 {
				break
			}
			at += i
			if p[at-1] == ' ' && p[at+len(cue)] == ' ' {
				return true
			}
			at++
		}
	}
	return false
}

// StartsWith reports whether the phrase opens with one of the cues.
func (p Phrase) StartsWith(cues ...string) bool {
	for _, cue := range cues {
		if len(p) > len(cue)+1 && string(p[1:len(cue)+1]) == cue && p[len(cue)+1] == ' ' {
			return true
		}
	}
	return false
}

// Only reports whether the phrase has no words but the given ones.
func (p Phrase) Only(words ...string) bool {
	for word := range strings.FieldsSeq(string(p)) {
		if !slices.Contains(words, word) {
			return false
		}
	}
	return true
}

// Skip drops the given words from the start of the phrase.
func (p Phrase) Skip(words ...string) Phrase {
	for first := p.First(); first != "" && slices.Contains(words, first); first = p.First() {
		p = p[len(first)+1:]
	}
	return p
}

// First returns the first word.
func (p Phrase) First() string {
	word, _, _ := strings.Cut(string(p[1:]), " ")
	return word
}

// Len returns the number of words.
func (p Phrase) Len() int { return strings.Count(string(p), " ") - 1 }

// Terms are the sorted stems of the words that carry a text's meaning.
type Terms []string

// TermsOf returns the terms of some texts. Identifiers count by their parts.
func TermsOf(texts ...string) Terms {
	var terms Terms
	for _, text := range texts {
		terms = slices.Grow(terms, len(text)/8)
		start := -1
		var previous rune
		for i, r := range text + " " {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
			boundary := unicode.IsUpper(r) && unicode.IsLower(previous) || previous >= utf8.RuneSelf && unicode.Is(unicode.Han, previous)
			if start >= 0 && (!inWord || boundary) {
				if word := strings.ToLower(text[start:i]); len(word) > 1 && !isCommon(word) {
					terms = append(terms, stem(word))
				}
				start = -1
			}
			if inWord && start < 0 {
				start = i
			}
			previous = r
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Shared returns how many terms are in both.
func (t Terms) Shared(other Terms) int {
	n := 0
	for i, j := 0, 0; i < len(t) && j < len(other); {
		switch strings.Compare(t[i], other[j]) {
		case -1:
			i++
		case 1:
			j++
		default:
			n, i, j = n+1, i+1, j+1
		}
	}
	return n
}

// Within returns the share of t's terms that other has too.
func (t Terms) Within(other Terms) float64 {
	if len(t) == 0 {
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

var endings = []string{"ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ies", "ied", "ed", "es", "ly", "s", "e", "y"}

func stem(word string) string {
	for _, ending := range endings {
		if ending[len(ending)-1] != word[len(word)-1] {
			continue
		}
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
