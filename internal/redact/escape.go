package redact

import (
	"strconv"
	"unicode/utf8"
)

func isBackslash(c byte) bool { return c == '\\' }

func backslashesBefore(s string, i int) int {
	n := 0
	for byteAt(s, i-n-1) == '\\' {
		n++
	}
	return n
}

// escapeAround returns the start of the JSON escape that s[i] is in the middle of, or else i.
func escapeAround(s string, i int) int {
	for u := i - 1; u >= i-len("u000"); u-- {
		if byteAt(s, u) == 'u' && backslashesBefore(s, u)%2 == 1 && u+len("u0000") <= len(s) && all(s[u+1:u+len("u0000")], isHex) {
			return u - 1
		}
	}
	return i - backslashesBefore(s, i)%2
}

// decodeAt returns the character at s[i:] and where the next one starts,
// reading through JSON escapes of any depth. An escape from beyond ASCII comes
// back as utf8.RuneSelf, and the end of s as 0.
func decodeAt(s string, i int) (c byte, next int) {
	if i >= len(s) {
		return 0, len(s)
	}
	if s[i] != '\\' {
		return s[i], i + 1
	}
	i = skip(s, i, isBackslash)
	switch c := byteAt(s, i); c {
	case 'n':
		return '\n', i + 1
	case 'r':
		return '\r', i + 1
	case 't':
		return '\t', i + 1
	case 'b', 'f':
		return ' ', i + 1
	case '"', '\'', '`', '/':
		return c, i + 1
	case 'u':
		if i+5 <= len(s) && all(s[i+1:i+5], isHex) {
			code, _ := strconv.ParseUint(s[i+1:i+5], 16, 16) // four hex digits always parse
			return byte(min(code, utf8.RuneSelf)), i + 5
		}
	}
	return '\\', i
}

// skipDecoded is skip, reading through escapes.
func skipDecoded(s string, from int, class func(byte) bool) int {
	for from < len(s) {
		c, next := decodeAt(s, from)
		if !class(c) {
			break
		}
		from = next
	}
	return from
}

func skipBlanks(s string, from int) int {
	return skipDecoded(clip(s, from, window), from, isBlank)
}

// skipChar steps over c, escaped or not, if it stands at s[i].
func skipChar(s string, i int, c byte) int {
	if got, next := decodeAt(s, i); got == c {
		return next
	}
	return i
}

// skipQuote steps over a quote of any kind, if one stands at s[i].
func skipQuote(s string, i int) int {
	if c, next := decodeAt(s, i); isQuote(c) {
		return next
	}
	return i
}

// startsWord reports whether a word can start at s[i]. The letter or digit
// before it may be just the tail of \n, \u003e, %20 or a terminal colour.
func startsWord(s string, i int) bool {
	before := byteAt(s, i-1)
	switch {
	case !isAlnum(before):
		return true
	case byteAt(s, i-2) == '\\':
		return isOneOf(before, "nrtbf")
	case byteAt(s, i-3) == '%' && all(s[i-2:i], isHex):
		return true
	case byteAt(s, i-6) == '\\' && s[i-5] == 'u':
		return true
	case before == 'm':
		colour := peekBack(s, i-1, func(c byte) bool { return isDigit(c) || c == ';' })
		return byteAt(s, colour-1) == '['
	}
	return false
}

// wordStart is peekBack, leaving out the tail of an escape such as \n.
func wordStart(s string, end int, class func(byte) bool) int {
	start := peekBack(s, end, class)
	if byteAt(s, start-1) == '\\' {
		_, start = decodeAt(s, start-1)
	}
	return min(start, end)
}

// endsJSONString reports whether s[i] is a quote that ends a string in a JSON
// document. No secret reaches across one.
func endsJSONString(s string, i int) bool {
	if byteAt(s, i) != '"' || backslashesBefore(s, i)%2 == 1 {
		return false
	}
	after := byteAt(s, peek(s, i+1, isBlank))
	return isEOL(after) || isOneOf(after, ",:]}")
}
