package redact

import "strings"

// ordinaryWords follow "password:" in programs, schemas and messages.
var ordinaryWords = []string{
	"true", "false", "null", "none", "undefined", "empty", "unset", "default", "enabled", "disabled",
	"string", "text", "bytes", "bool", "boolean", "number", "object", "varchar", "value", "unknown",
	"required", "optional", "missing", "invalid", "incorrect", "wrong", "expired", "hidden", "redacted",
	"password", "passwd", "pass", "token", "include", "omit", "same-origin", "inherit", "read", "write",
	"await", "async", "function", "lambda", "self", "this", "todo", "placeholder",
}

func isOrdinaryWord(v string) bool { return listed(v, ordinaryWords) }

// isAboutSecrets reports whether v is a label or a variable such as newPassword.
func isAboutSecrets(v string) bool {
	return containsFold(v, "pass") || containsFold(v, "secret") || containsFold(v, "token") || containsFold(v, "key")
}

// isPlaceholder reports whether v stands in for a secret that is not there.
func isPlaceholder(v string) bool {
	if v == "" || isMasked(v) || isTemplate(v) {
		return true
	}
	if !isPhrase(v) {
		return false
	}
	namesVariable := !some(v, isLower) && all(v, isWord) && isAboutSecrets(v)
	return namesVariable || containsFold(v, "your") || hasSuffixFold(v, "here")
}

// isMasked reports whether v is mostly xxxx or ****, or trails off.
func isMasked(v string) bool {
	masks := count(v, func(c byte) bool { return c == 'x' || c == 'X' || c == '*' })
	trailsOff := len(v) < 16 && (strings.HasSuffix(v, "…") || strings.HasSuffix(v, "..."))
	return masks >= 3 && masks*2 > len(v) || strings.HasPrefix(v, "•") || trailsOff
}

// isTemplate knows $NAME, ${name}, {{name}}, <name>, %s, and our own markers.
func isTemplate(v string) bool {
	first, next := decodeAt(v, 0)
	if first == '\\' { // \$NAME
		first, next = decodeAt(v, next)
	}
	rest := v[next:]
	switch first {
	case '$':
		return isShellVariable(rest)
	case '<', '{', '[', '(':
		return !looksGenerated(rest) || strings.HasPrefix(v, "{{") ||
			strings.HasPrefix(v, markerOpen) || strings.HasPrefix(v, privateMarker)
	case '%':
		return len(rest) <= 2 || isOneOf(rest[0], "({") || strings.HasSuffix(rest, "%")
	case '+': // "password="+password+"&"
		return strings.HasSuffix(rest, "+")
	}
	return strings.Contains(v, "${") || strings.Contains(v, "{{") || strings.HasPrefix(v, "&lt;")
}

// isShellVariable judges what follows a dollar sign, which also starts
// passwords such as $ecret1.
func isShellVariable(rest string) bool {
	name := rest[:skip(rest, 0, isWord)]
	switch {
	case len(rest) <= 1 || isOneOf(rest[0], "{("):
		return true
	case len(name) < 2 || isDigit(name[0]):
		return false
	}
	return !some(name, isDigit) || len(name) > 2 && !some(name, isLower)
}

// isLocation reports whether v says where a secret is kept.
func isLocation(v string) bool {
	if strings.Contains(v, "://") || strings.HasPrefix(v, "arn:") || strings.HasPrefix(v, "./") ||
		strings.HasPrefix(v, "../") || strings.HasPrefix(v, "~/") || strings.HasPrefix(v[1:], `:\`) {
		return true
	}
	// Base64 can start with a slash too.
	return v[0] == '/' && (!all(v, isBase64) || !hasRandomCase(v))
}

// isCode reports whether v is a call, an index, a field or a generic type.
func isCode(v string) bool {
	v = strings.TrimLeft(v, "&*!@:(")
	end := skip(v, 0, func(c byte) bool { return isWord(c) || c == '.' })
	head := v[:end]
	if head == "" || isDigit(head[0]) {
		return false
	}
	c, next := decodeAt(v, end)
	second, _ := decodeAt(v, next)
	switch {
	case isOneOf(c, "([{<"):
		return !some(head, isDigit) || second == 0 || switches(v)*4 < len(v)
	case c == ':' && second == ':', c == '-' && second == '>', c == '?' && second == '.':
		return true
	}
	return strings.Contains(head, ".") && isOneOf(c, "\x00,;)]}?!+|&") && isReference(head)
}

// isReference reports whether each part of a dotted name could be an identifier.
func isReference(dotted string) bool {
	for part := range strings.SplitSeq(dotted, ".") {
		generated := len(part) >= 8 && some(part, isDigit) && switches(part)*4 > len(part) ||
			len(part) >= 20 && looksGenerated(part)
		if part == "" || isDigit(part[0]) || generated {
			return false
		}
	}
	return true
}
