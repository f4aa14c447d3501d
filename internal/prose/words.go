package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/swar"
)

// Phrase is text reduced to lower-case words, for spotting cues in it.
type Phrase string

// Words returns the words of text. Code in backticks counts as one word, so
// that no cue is found inside it.
func Words(text string) Phrase {
	out := append(make([]byte, 0, 2*longestSentence), ' ')
	for text != "" {
		if out, text = appendPlain(out, text); text == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(text)
		switch text = text[size:]; {
		case r == '`':
			out = append(out, "_ "...)
			_, text, _ = strings.Cut(text, "`")
		case r == '’':
			out = append(out, '\'')
		case unicode.IsLetter(r):
			out = utf8.AppendRune(out, unicode.ToLower(r))
		default:
			out = endWord(out)
		}
	}
	return Phrase(endWord(out))
}

func endWord(out []byte) []byte {
	if out[len(out)-1] != ' ' {
		return append(out, ' ')
	}
	return out
}

// inPhrase gives what each ASCII character becomes in a phrase. The backtick stays, to be dealt with.
const inPhrase = "                                       '        0123456789      " +
	" abcdefghijklmnopqrstuvwxyz     `abcdefghijklmnopqrstuvwxyz     "

// appendPlain adds the start of text to a phrase, up to a backtick or a character that is not ASCII.
func appendPlain(phrase []byte, text string) (longer []byte, rest string) {
	n, i := len(phrase), 0
	last := phrase[n-1]
	phrase = slices.Grow(phrase, len(text))[:n+len(text)]
	for ; i < len(text) && text[i] < utf8.RuneSelf && text[i] != '`'; i++ {
		c := inPhrase[text[i]]
		// One test for two spaces is seldom true, and so is foreseen where the end of a word is not.
		if phrase[n] = c; (c^' ')|(last^' ') != 0 {
			n++
		}
		last = c
	}
	return phrase[:n], text[i:]
}

// HasAny reports whether the phrase holds one of the cues, as whole words.
func (p Phrase) HasAny(cues ...string) bool {
	const few = 3
	if len(cues) <= few {
		return slices.ContainsFunc(cues, p.has)
	}
	// One pass notes how the words begin, which rules out most of a long list.
	var starts [512]bool
	key := func(word Phrase) uint32 {
		return (uint32(word[0]) | uint32(word[1])<<8 | uint32(word[2])<<16) * 0x9E3779B1 >> 23
	}
	for i := 0; i+swar.Width <= len(p); i += swar.Width {
		for spaces := swar.At(string(p), i).Equal(' '); spaces != 0; spaces &= spaces - 1 {
			if word := p[i+spaces.First()+1:]; len(word) > 2 {
				starts[key(word)] = true
			}
		}
	}
	for i := len(p) - len(p)%swar.Width; i+3 < len(p); i++ {
		starts[key(p[i+1:])] = true
	}
	for _, cue := range cues {
		if (len(cue) < 3 || starts[key(Phrase(cue))]) && p.has(cue) {
			return true
		}
	}
	return false
}

func (p Phrase) has(cue string) bool {
	for at := 1; at < len(p); at++ {
		i := strings.Index(string(p[at:]), cue)
		if i < 0 {
			break
		}
		if at += i; p[at-1] == ' ' && p[at+len(cue)] == ' ' {
			return true
		}
	}
	return false
}

// StartsWith reports whether the phrase opens with one of the cues.
func (p Phrase) StartsWith(cues ...string) bool {
	for _, cue := range cues {
		if len(p) > len(cue)+1 && p[len(cue)+1] == ' ' && string(p[1:len(cue)+1]) == cue {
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
