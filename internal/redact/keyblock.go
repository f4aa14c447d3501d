package redact

import "strings"

const (
	dashes = "-----"

	maxKeyBlock = 32 << 10 // room for a PGP key with several subkeys
	minKeyLine  = 16
)

var armorHeaders = []string{"proc-type", "dek-info", "version", "comment", "charset"}

// matchPrivateKey matches a PEM, OpenSSH or PGP private key block.
func matchPrivateKey(s string, at int) secret {
	body, ok := keyBoundary(s, at, "BEGIN ")
	if !ok {
		return secret{}
	}
	end, ok := wholeKeyEnd(s, body)
	if !ok {
		end = cutKeyEnd(s, body)
	}
	if end == body { // a program or a sentence that names the line
		return secret{}
	}
	return secret{start: at, end: end, kind: "private-key"}
}

// keyBoundary returns the end of a private key's BEGIN or END line.
func keyBoundary(s string, at int, verb string) (end int, ok bool) {
	if !strings.HasPrefix(s[at:], dashes+verb) {
		return 0, false
	}
	label := at + len(dashes)
	end = peek(s, label, func(c byte) bool { return isBase32(c) || c == ' ' })
	if !strings.Contains(s[label:end], "PRIVATE KEY") {
		return 0, false
	}
	return skip(clip(s, end, len(dashes)), end, func(c byte) bool { return c == '-' }), true
}

// wholeKeyEnd finds the END line. The lines between may carry anything in
// front: line numbers, file names, diff marks.
func wholeKeyEnd(s string, body int) (end int, ok bool) {
	n := strings.Index(clip(s, body, maxKeyBlock)[body:], dashes)
	if n < 0 {
		return 0, false
	}
	for byteAt(s, body+n+len(dashes)) == '-' { // a diff's own minus
		n++
	}
	if first, _ := decodeAt(s, body); !isEOL(first) && longestRun(s[body:body+n], isBase64) < 2*minKeyLine {
		return 0, false
	}
	return keyBoundary(s, body+n, "END ")
}

// cutKeyEnd follows the lines of a key that has no END, as `head` leaves it.
func cutKeyEnd(s string, body int) int {
	end := body
	for at := body; ; at = end {
		line, ok := nextKeyLine(s, at)
		if !ok {
			return end
		}
		stop := skipDecoded(s, line, isBase64)
		name := peek(s, line, isSlug)
		switch text := s[line:stop]; {
		case byteAt(s, name) == ':' && listed(s[line:name], armorHeaders):
			end = skipDecoded(clip(s, name, window), name, func(c byte) bool { return !isEOL(c) && c != '"' && c != '\\' })
		case len(text) >= minKeyLine && (looksGenerated(text) || count(text, isUpper) >= len(text)/4):
			end = stop
		case strings.HasPrefix(text, "MI"), end > body && looksGenerated(text):
			return stop // cut in the middle of the line
		default:
			return end
		}
	}
}

// nextKeyLine steps over a line break, and any quotes, marks and line number
// around it.
func nextKeyLine(s string, from int) (line int, ok bool) {
	for i := from; i < min(len(s), from+window); {
		c, next := decodeAt(s, i)
		switch {
		case endsJSONString(s, i) && !isEOL(byteAt(s, next)):
			return 0, false
		case isDigit(c) && !isBase64(byteAt(s, peek(s, i, isDigit))):
			next = peek(s, i, isDigit)
		case isAlnum(c):
			return i, true
		}
		i = next
	}
	return 0, false
}
