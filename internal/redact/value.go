package redact

import (
	"strings"
	"unicode/utf8"
)

// A value is what a name is set to, without its quotes.
type value struct {
	text   string // of a bare value, no more than a window
	start  int
	quoted bool
}

func (v value) end() int { return v.start + len(v.text) }

// secret returns the whole of the value, however long.
func (v value) secret(s, kind string) secret {
	end := v.end()
	if !v.quoted {
		end = max(end, bareEnd(s, v.start))
	}
	return secret{start: v.start, end: end, kind: kind}
}

func readValue(s string, at int) value {
	quote, start := decodeAt(s, at)
	if !isQuote(quote) {
		return readBare(s, at)
	}
	// In `print("password: ", x)` the quote ends a string and starts none.
	if first, _ := decodeAt(s, start); isOneOf(first, " ,;:)]}") {
		return value{}
	}
	if end, ok := closingQuote(s, start, quote, backslashesBefore(s, start-1)); ok {
		return value{text: s[start:end], start: start, quoted: true}
	}
	if byteAt(s, start) == '+' { // "PWD="+dir
		return value{}
	}
	return readBare(s, start)
}

// closingQuote finds the partner of a quote that had so many backslashes: none
// in plain text, one inside a JSON string, three inside two. It needs no window,
// because the next value in such quotes stops it.
func closingQuote(s string, from int, quote byte, backslashes int) (end int, ok bool) {
	level := backslashes + 1
	if level > 8 {
		return 0, false
	}
	for i := from; i < len(s); {
		c, next := decodeAt(s, i)
		escapes := next - i - 1
		switch {
		case c == quote && s[next-1] == quote && escapes%(2*level) == backslashes:
			return next - level, true
		case c == quote && escapes%level != backslashes,
			quote != '"' && endsJSONString(s, next-1),
			isEOL(c) && (escapes == 0 || escapes == backslashes):
			return 0, false // the line or the outer string ended first
		}
		i = next
	}
	return 0, false
}

func readBare(s string, start int) value {
	near := clip(s, start, window)
	if len(near) < len(s) {
		// The window must not end inside an escape.
		if i := strings.LastIndexByte(near[start:], '\\'); i >= window-len(`\u0000`) {
			near = strings.TrimRight(near[:start+i], `\`)
		}
	}
	return value{text: s[start:bareEnd(near, start)], start: start}
}

func isBare(c byte) bool { return c > ' ' && !isQuote(c) }

// bareEnd returns the end of a value without quotes. Passwords hold punctuation,
// so a mark ends one only where it starts the next field or closes the sentence or a quotation.
func bareEnd(s string, start int) int {
	end, bracket := start, false
	for i := start; i < len(s); {
		c, next := decodeAt(s, i)
		if !isBare(c) || startsNextField(s, c, next) {
			break
		}
		if r, size := utf8.DecodeRuneInString(s[i:]); r == '”' || r == '’' || r == '»' {
			i += size
			continue
		}
		if i = next; !isOneOf(c, `.,;:)]}\`) || c == ']' && bracket {
			end = i
		}
		bracket = c == '[' || bracket && c != ']'
	}
	return end
}

func startsNextField(s string, c byte, next int) bool {
	switch c {
	case '<':
		return skipChar(s, next, '/') > next
	case '&', ';', ',':
		name := peek(s, next, isSlug)
		return name > next+1 && byteAt(s, name) == '=' || c == '&' && skipChar(s, next, '&') > next
	}
	return false
}
