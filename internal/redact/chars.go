package redact

import "strings"

// window is how far a matcher reads before it knows that it has a secret.
const window = 128

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= toLower(c) && toLower(c) <= 'f' }
func isBase32(c byte) bool { return isUpper(c) || isDigit(c) }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' }
func isSlug(c byte) bool   { return isWord(c) || c == '-' }
func isDotted(c byte) bool { return isSlug(c) || c == '.' }
func isPath(c byte) bool   { return isSlug(c) || c == '/' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isEOL(c byte) bool    { return c == '\n' || c == '\r' || c == 0 }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func toLower(c byte) byte {
	if isUpper(c) {
		return c + 'a' - 'A'
	}
	return c
}

// byteAt returns s[i], or 0 beyond either end of s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// clip cuts s off n bytes after from, which bounds a search that starts there.
func clip(s string, from, n int) string { return s[:min(len(s), from+n)] }

// skip returns the end of the run of class that starts at from.
func skip(s string, from int, class func(byte) bool) int {
	for from < len(s) && class(s[from]) {
		from++
	}
	return from
}

// peek is skip, for no more than a window.
func peek(s string, from int, class func(byte) bool) int {
	return skip(clip(s, from, window), from, class)
}

// peekBack returns the start of the run of class that stops at end, no more
// than a window away.
func peekBack(s string, end int, class func(byte) bool) int {
	start := end
	for start > max(0, end-window) && class(s[start-1]) {
		start--
	}
	return start
}

func count(s string, class func(byte) bool) int {
	n := 0
	for i := range len(s) {
		if class(s[i]) {
			n++
		}
	}
	return n
}

func all(s string, class func(byte) bool) bool  { return skip(s, 0, class) == len(s) }
func some(s string, class func(byte) bool) bool { return count(s, class) > 0 }

// hasPrefixFold reports whether s starts with the lower-case prefix, in any case.
func hasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if toLower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && hasPrefixFold(s[len(s)-len(suffix):], suffix)
}

func containsFold(s, part string) bool {
	for i := range len(s) {
		if hasPrefixFold(s[i:], part) {
			return true
		}
	}
	return false
}

// listed reports whether word, in any case, is in the lower-case list.
func listed(word string, list []string) bool {
	for _, entry := range list {
		if len(word) == len(entry) && hasPrefixFold(word, entry) {
			return true
		}
	}
	return false
}
