package jsonl

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// unquote decodes what stands between a string's quotes, up to any escape that is not valid.
func unquote(text string) string {
	next := strings.IndexByte(text, '\\')
	if next < 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for ; next >= 0; next = strings.IndexByte(text, '\\') {
		out.WriteString(text[:next])
		if text = text[next:]; len(text) > 1 && unescaped[text[1]] != 0 {
			out.WriteByte(unescaped[text[1]])
			text = text[2:]
			continue
		}
		r, rest, valid := cutCodeUnit(text)
		if !valid {
			return out.String()
		}
		if second, after, paired := cutCodeUnit(rest); paired && utf16.DecodeRune(r, second) != unicode.ReplacementChar {
			r, rest = utf16.DecodeRune(r, second), after
		}
		out.WriteRune(r)
		text = rest
	}
	out.WriteString(text)
	return out.String()
}

// unescaped gives what a backslash and one character stand for, or 0.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// cutCodeUnit takes an escape such as \u00e9 off the front of text.
func cutCodeUnit(text string) (unit rune, rest string, valid bool) {
	const length = len(`\u0000`)
	if len(text) < length || text[:2] != `\u` {
		return 0, text, false
	}
	n, err := strconv.ParseUint(text[2:length], 16, 16)
	return rune(n), text[length:], err == nil
}
