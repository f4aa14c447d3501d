package redact

import "strings"

// A link is what joins a name to its value. It tells data from source code,
// where a bare word is a variable.
type link int

const (
	linkNone   link = iota
	linkTight       // NAME=value, <name>value
	linkColon       // name: value
	linkAssign      // name = value, name := value, name => value
	linkComma       // ("name", "value"), name || "value", | name | value |
	linkProse       // the name is value
	linkSpace       // --name value
)

var (
	stringTypes  = []string{"string", "str", "&str", "secretstr"}
	linkingVerbs = []string{"is", "was", "to"}
	fillers      = []string{"now", "still", "just", "set", "to"}
	prepositions = []string{"for", "of", "on", "to"}
)

// readLink reads what follows a name, and returns where the value starts.
func readLink(s string, nameEnd int) (value int, l link) {
	s = clip(s, nameEnd, window)
	closed := skipQuote(s, nameEnd)
	if strings.HasPrefix(s[closed:], "**") { // Markdown bold
		closed += 2
	}
	closed = skipChar(s, closed, ']')
	at := skipBlanks(s, closed)
	if value, ok := valueField(s, at); ok {
		return value, linkColon
	}
	if value, ok := afterOr(s, skipBlanks(s, skipChar(s, closed, ')'))); ok {
		return value, linkComma
	}
	c, next := decodeAt(s, at)
	second, afterSecond := decodeAt(s, next)
	switch {
	case c == '=' && second == '=', c == ':' && second == ':':
		return 0, linkNone
	case c == ':' && second == '-': // ${NAME:-value}
		return afterSecond, linkComma
	case c == '|' && at > closed && isBlank(second):
		return skipBlanks(s, next), linkComma
	case c == '=' && second == '>', second == '=' && (c == ':' || c == '?'):
		return skipBlanks(s, afterSecond), linkAssign
	case c == '=' && at == nameEnd && !isBlank(second), c == '>' && at == nameEnd && closesTag(s, next):
		return next, linkTight
	case c == '=' && at == nameEnd: // an empty variable, then the next word
		return 0, linkNone
	case c == '=':
		return skipBlanks(s, next), linkAssign
	case c == ':':
		if strings.HasPrefix(s[next:], "** ") {
			next += 2
		}
		return afterType(s, skipBlanks(s, next), linkColon)
	case c == ',' && closed > nameEnd:
		return skipBlanks(s, next), linkComma
	case at == closed:
		return 0, linkNone
	}
	if value, ok := afterVerb(s, at); ok {
		return value, linkProse
	}
	return afterType(s, at, linkSpace)
}

// afterOr steps over the operator that gives a variable its fallback.
func afterOr(s string, at int) (value int, ok bool) {
	for _, operator := range [...]string{"||", "??", "?:", "or "} {
		if strings.HasPrefix(s[at:], operator) {
			value = skipBlanks(s, at+len(operator))
			return value, skipQuote(s, value) > value && byteAt(s, value) != '`'
		}
	}
	return 0, false
}

// afterType steps over the type in `name: str = value`, if there is one.
func afterType(s string, at int, otherwise link) (value int, l link) {
	end := peek(s, at, func(c byte) bool { return isLetter(c) || c == '&' })
	if equals := skipBlanks(s, end); byteAt(s, equals) == '=' && listed(s[at:end], stringTypes) {
		return skipBlanks(s, equals+1), linkAssign
	}
	return at, otherwise
}

// closesTag reports whether the next bracket in s starts an XML end tag, or is
// out of sight.
func closesTag(s string, from int) bool {
	bracket := skipDecoded(s, from, func(c byte) bool { return c != '<' && c != ' ' && !isEOL(c) })
	c, _ := decodeAt(s, skipChar(s, bracket, '<'))
	return c == '/' || len(s)-from > window/2 && bracket == len(s)
}

// valueField finds the value where name and value are two fields of a record,
// as in the env list of a Kubernetes pod.
func valueField(s string, at int) (value int, ok bool) {
	field := skipDecoded(s, at, func(c byte) bool { return isBlank(c) || isEOL(c) || c == ',' || c == '"' })
	if !hasPrefixFold(s[field:], "value") {
		return 0, false
	}
	c, next := decodeAt(s, skipQuote(s, field+len("value")))
	return skipBlanks(s, next), c == ':' || c == '='
}

// afterVerb reads "is", "is now:" or "for the staging database is".
func afterVerb(s string, at int) (value int, ok bool) {
	word := func(at int) (text string, next int) {
		end := peek(s, at, func(c byte) bool { return isDotted(c) || c == '@' })
		return s[at:end], skipBlanks(s, end)
	}
	text, next := word(at)
	if listed(text, prepositions) {
		const longestSubject = 5
		for i, n := next, 0; n < longestSubject; n++ {
			var w string
			if w, i = word(i); w == "is" || byteAt(s, i) == ':' {
				text, next = "is", i
				break
			}
		}
	}
	if !listed(text, linkingVerbs) {
		return 0, false
	}
	for w, after := word(next); listed(w, fillers); w, after = word(next) {
		next = after
	}
	return skipBlanks(s, skipChar(s, next, ':')), true
}
