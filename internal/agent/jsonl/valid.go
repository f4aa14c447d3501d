package jsonl

import (
	"strings"

	"github.com/baton/baton/internal/swar"
)

// maxDepth is far above any real record, and far below what overflows the stack.
const maxDepth = 10_000

// IsRecord reports whether text is a valid object, and so fit for [Members].
func IsRecord(text string) bool {
	rest, valid := cutValue(text, maxDepth)
	return valid && text[0] == '{' && skipSpace(rest) == ""
}

// cutValue takes one valid value, nested no deeper than depth, off the front of text.
func cutValue(text string, depth int) (rest string, valid bool) {
	if text == "" {
		return "", false
	}
	switch text[0] {
	case '"':
		return cutString(text)
	case '{':
		return cutList(text[1:], '}', depth, nil)
	case '[':
		return cutList(text[1:], ']', depth, nil)
	case 't':
		return strings.CutPrefix(text, "true")
	case 'f':
		return strings.CutPrefix(text, "false")
	case 'n':
		return strings.CutPrefix(text, "null")
	}
	return cutNumber(text)
}

// cutList takes the members of an object, or the elements of an array, and the bracket that ends them.
// It adds the members to fields, unless that is nil.
func cutList(text string, end byte, depth int, fields *[]Field) (rest string, valid bool) {
	if depth == 0 {
		return "", false
	}
	if rest, valid = cutMark(text, end); valid {
		return rest, true
	}
	for more := true; more; rest, more = cutMark(rest, ',') {
		var name string
		if end == '}' {
			from := rest
			if rest, valid = cutString(rest); valid {
				name = from[:len(from)-len(rest)]
				rest, valid = cutMark(rest, ':')
			}
			if !valid {
				return "", false
			}
		}
		from := rest
		if rest, valid = cutValue(rest, depth-1); !valid {
			return "", false
		}
		if fields != nil {
			size := len(from) - len(rest)
			for from[size-1] <= ' ' { // a list takes the space after it along
				size--
			}
			*fields = append(*fields, Field{Value(name).Str(), Lent{Value(from[:size])}})
		}
	}
	return cutMark(rest, end)
}

// cutMark takes white space off text, and then a punctuation mark with the space after it.
func cutMark(text string, mark byte) (rest string, found bool) {
	if text = skipSpace(text); text == "" || text[0] != mark {
		return text, false
	}
	return skipSpace(text[1:]), true
}

func skipSpace(text string) string {
	for text != "" && text[0] <= ' ' && (text[0] == ' ' || text[0] == '\t' || text[0] == '\r' || text[0] == '\n') {
		text = text[1:]
	}
	return text
}

func cutString(text string) (rest string, valid bool) {
	rest, valid = strings.CutPrefix(text, `"`)
	for valid {
		if rest = rest[swar.Verbatim(rest):]; len(rest) < 2 || rest[0] != '\\' {
			return strings.CutPrefix(rest, `"`)
		}
		if unescaped[rest[1]] != 0 {
			rest = rest[2:]
		} else {
			_, rest, valid = cutCodeUnit(rest)
		}
	}
	return "", false
}

func cutNumber(text string) (rest string, valid bool) {
	text = strings.TrimPrefix(text, "-")
	if rest, valid = strings.CutPrefix(text, "0"); !valid {
		rest, valid = cutDigits(text)
	}
	if valid && strings.HasPrefix(rest, ".") {
		rest, valid = cutDigits(rest[1:])
	}
	if valid && len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		return cutDigits(rest)
	}
	return rest, valid
}

func cutDigits(text string) (rest string, found bool) {
	for rest = text; rest != "" && '0' <= rest[0] && rest[0] <= '9'; {
		rest = rest[1:]
	}
	return rest, len(rest) < len(text)
}
