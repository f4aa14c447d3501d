package redact

import (
	"strings"

	"github.com/baton/baton/internal/swar"
)

const tagName = "private"

// The spellings of a tag's brackets: plain, in JSON, in HTML, and in HTML
// that was escaped once more.
var (
	leftBrackets  = []string{"<", `\u003c`, "&lt;", "&#60;", "&#x3c;", `\u0026lt;`, "&amp;lt;"}
	rightBrackets = []string{">", `\u003e`, "&gt;", "&#62;", "&#x3e;", `\u0026gt;`, "&amp;gt;"}
)

// A tag is one <private> or </private> in a text.
type tag struct {
	start, end int
	closing    bool
	mention    bool // it hides nothing unless it is closed
}

type passage struct{ start, end int }

func hidePrivate(s string) string {
	passages := privatePassages(s)
	if len(passages) == 0 {
		return s
	}
	var out strings.Builder
	copied := 0
	for _, p := range passages {
		out.WriteString(s[copied:max(copied, p.start)])
		out.WriteString(privateMarker)
		copied = p.end
	}
	out.WriteString(s[copied:])
	return out.String()
}

// privatePassages returns the outermost private passages of s, in order.
func privatePassages(s string) []passage {
	if !hasPassage(s) {
		return nil
	}
	var open []tag
	var passages []passage
	add := func(p passage) {
		for len(passages) > 0 && passages[len(passages)-1].start > p.start {
			passages = passages[:len(passages)-1]
		}
		passages = append(passages, p)
	}
	for t, ok := nextTag(s, 0); ok; t, ok = nextTag(s, t.end) {
		if !t.closing {
			open = append(open, t)
		} else if last := len(open) - 1; last >= 0 {
			add(passage{open[last].start, t.end})
			open = open[:last]
		}
	}
	for _, t := range open {
		if !t.mention {
			add(passage{t.start, len(s)})
			break
		}
	}
	return passages
}

// hasPassage spares text that only talks about the tag from any allocation.
func hasPassage(s string) bool {
	opened := false
	for t, ok := nextTag(s, 0); ok; t, ok = nextTag(s, t.end) {
		if t.closing && opened || !t.closing && !t.mention {
			return true
		}
		opened = opened || !t.closing
	}
	return false
}

func nextTag(s string, from int) (tag, bool) {
	for ; ; from += len(tagName) {
		i := swar.IndexFold(s[from:], tagName)
		if i < 0 {
			return tag{}, false
		}
		from += i
		if t, ok := tagAround(s, from); ok {
			return t, true
		}
	}
}

// tagAround reads the tag, if it is one, whose name starts at s[name].
func tagAround(s string, name int) (tag, bool) {
	var t tag
	left := name
	if byteAt(s, left-1) == '/' {
		t.closing = true
		left -= 1 + backslashesBefore(s, left-1)
	}
	var opens, closes bool
	if t.start, opens = leftBracket(s, left); !opens {
		return tag{}, false
	}
	if t.end, closes = rightBracket(s, skipAttributes(s, name+len(tagName))); !closes {
		return tag{}, false
	}
	t.mention = isMention(s, t, name)
	return t, true
}

// leftBracket returns the start of the bracket that stops at end.
func leftBracket(s string, end int) (start int, ok bool) {
	for _, bracket := range leftBrackets {
		if !hasSuffixFold(s[:end], bracket) {
			continue
		}
		start = end - len(bracket)
		if bracket[0] == '\\' {
			// Each level of JSON doubles the escape's own backslash. The others
			// belong to the text before the tag.
			n := backslashesBefore(s, start+1)
			start -= n&-n - 1
		}
		return start, true
	}
	return 0, false
}

// rightBracket returns the end of the bracket that starts at start.
func rightBracket(s string, start int) (end int, ok bool) {
	start = max(start, peek(s, start, isBackslash)-1)
	for _, bracket := range rightBrackets {
		if hasPrefixFold(s[start:], bracket) {
			return start + len(bracket), true
		}
	}
	return 0, false
}

// skipAttributes passes the rest of <private why="…">, but not of <private key>.
func skipAttributes(s string, from int) int {
	name := skipBlanks(s, from)
	if name == from || byteAt(s, peek(s, name, isSlug)) != '=' {
		return name
	}
	for i := name; i < min(len(s), name+window); i++ {
		if _, ok := rightBracket(s, i); ok {
			return i
		}
	}
	return name
}

// isMention knows a tag in quotes, "the <private> tag", and the type argument
// in Key<Private>.
func isMention(s string, t tag, name int) bool {
	before := byteAt(s, t.start-1)
	after, next := decodeAt(s, t.end)
	switch {
	case isQuote(before):
		return after == before
	case before == ' ' && after == ' ':
		word := s[next:peek(s, next, isLetter)]
		return word == "tag" || word == "tags"
	default:
		return !startsWord(s, t.start) && strings.HasPrefix(s[name:], "Private") &&
			(isEOL(after) || isOneOf(after, " ,;:)>"))
	}
}
