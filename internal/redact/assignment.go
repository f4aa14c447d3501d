package redact

import "strings"

// An assignment gives a value to a name that may mean a secret.
type assignment struct {
	name  name
	link  link
	value value
}

func (x *index) addKeywords() {
	for i := range keywords {
		x.addAnyCase(keywords[i].word, keywords[i].match)
	}
}

func (k *keyword) match(s string, at int) secret {
	if !hasPrefixFold(s[at:], k.word) || !endsWord(s, at+len(k.word)) {
		return secret{}
	}
	a := assignment{name: k.nameAround(s, at)}
	if a.name.strength == saysNothing {
		return secret{}
	}
	var start int
	if start, a.link = readLink(s, a.name.end); a.link == linkNone {
		return secret{}
	}
	if hit := a.jumbleAt(s, start); hit.found() {
		return hit
	}
	if a.value = readValue(s, start); !a.holdsSecret(s) {
		return secret{}
	}
	hit := a.value.secret(s, a.name.kind)
	if a.link == linkColon && hit.start == start && isNumber(a.value.text) {
		// In JSON the marker must be a string: quote it as the name is quoted.
		hit.quote = s[a.name.end:skipChar(s, a.name.end, '"')]
	}
	return hit
}

// jumbleAt matches a generated password, whose marks may read as code, a template or the next field.
func (a *assignment) jumbleAt(s string, at int) secret {
	start := skipQuote(s, at)
	if a.name.strength < saysToken || start == at && a.link != linkTight && !a.name.isVariable() && a.link != linkColon {
		return secret{}
	}
	end := skipDecoded(clip(s, start, 2*window), start, func(c byte) bool { return isSlug(c) || isOneOf(c, "!@#$%^&*()=+") })
	if end-start > window || !isJumble(s[start:end]) || isOneOf(byteAt(s, end), ".[{:?/") && isBare(byteAt(s, end+1)) {
		return secret{}
	}
	return secret{start: start, end: end, kind: a.name.kind}
}

func (a *assignment) holdsSecret(s string) bool {
	v := a.value.text
	if isPlaceholder(v) || isLocation(v) || !a.value.quoted && a.isExpression(s) {
		return false
	}
	switch says := a.strength(); {
	case says == saysNothing:
		return false
	case says == saysMaybe:
		isDefault := a.link == linkComma && a.name.strength == saysPassword && a.name.isVariable()
		return len(v) >= 16 && all(v, isBare) && looksGenerated(v) || isDefault && looksLikePassword(v) && !isPhrase(v) && !isAboutSecrets(v)
	case a.link == linkProse || a.link == linkSpace && !a.name.isFlag():
		return a.isSpokenSecret(s)
	case says == saysToken:
		return looksLikeToken(v) || a.name.kind == "password" && looksLikePassword(v) ||
			a.isSetting(s) && len(v) >= 8 && some(v, isLetter) && all(v, isBare) && !isOrdinaryWord(v)
	default:
		return a.isLiteralPassword(s)
	}
}

// strength discounts the name where the link to the value is loose.
func (a *assignment) strength() strength {
	switch {
	case a.link == linkComma && !a.value.quoted && !a.name.isVariable(),
		a.link == linkSpace && a.name.before == '=': // this name is itself a value
		return saysNothing
	case a.link == linkComma, a.link == linkSpace && !a.name.isFlag() && a.name.kind != "password":
		return min(a.name.strength, saysMaybe)
	}
	return a.name.strength
}

// isSetting reports whether this is a flag or an environment variable, whose
// words are data.
func (a *assignment) isSetting(s string) bool {
	switch {
	case a.name.isFlag():
		return true
	case !a.name.isVariable():
		return false
	case a.link == linkColon: // and not a constant with its description
		return a.value.quoted || a.endsLine(s)
	case a.link == linkAssign: // and not a constant that holds a field's name
		return a.value.quoted && !isPhrase(a.value.text)
	}
	return a.link == linkTight
}

// isExpression reports whether a bare value is program text.
func (a *assignment) isExpression(s string) bool {
	v := a.value.text
	switch {
	case a.link == linkTight && a.isSetting(s) && some(v, isDigit):
		return false
	case isCode(strings.TrimPrefix(v, "[]")), strings.EqualFold(v, a.name.text), a.link == linkSpace && isOneOf(v[0], "-*") && !looksGenerated(v):
		return true
	case !all(v, isWord) || a.name.isFlag():
		return false
	case a.link == linkAssign && isPhrase(v), a.link != linkTight && strings.HasPrefix(v, "0x") && len(v) < 16 && all(v[2:], isHex):
		return true
	}
	// What is left is a variable such as oauth2Token, where code would have one.
	inCode := isOneOf(byteAt(s, a.value.end()), ",;)}") || a.link == linkAssign && a.name.kind != "password"
	return inCode && a.link != linkProse && isAboutSecrets(v) && switches(v)*4 < len(v)
}

// isSpokenSecret is strict, because most sentences about a password do not give it.
func (a *assignment) isSpokenSecret(s string) bool {
	v := a.value.text
	if a.name.strength < saysPassword {
		return len(v) >= 12 && all(v, isBare) && looksGenerated(v)
	}
	isSQL := a.name.text == "PASSWORD" && s[a.value.start-1] == '\''
	if a.value.quoted && (isSQL || a.link == linkProse && s[a.value.start-1] != '`') {
		return len(v) >= 4 && !isOrdinaryWord(v) && !isAboutSecrets(v)
	}
	return looksLikePassword(v) || a.link == linkProse && len(v) >= 6 && all(v, isDigit)
}

func (a *assignment) isLiteralPassword(s string) bool {
	v := a.value.text
	switch {
	case len(v) < 4 || isOrdinaryWord(v):
		return false
	case strings.Contains(v, " "):
		isLabel := isAboutSecrets(v) || isUpper(v[0]) && !some(v, isDigit)
		return !isLabel || a.link == linkTight && a.isSetting(s)
	case looksLikePassword(v) || looksGenerated(v) || isNumber(v):
		return true
	case a.link == linkSpace:
		// "the --password flag takes…" is a sentence.
		return a.value.quoted || a.endsLine(s) || byteAt(s, skipBlanks(s, a.value.end())) == '-'
	case a.isSetting(s):
		return true
	case a.value.quoted:
		return !isPhrase(v) || !isAboutSecrets(v)
	}
	return a.isWordInConfig(s)
}

// isWordInConfig tells a bare word in a config file or a query string from a
// variable or a type, which has a capital, a telling name or more code after it.
func (a *assignment) isWordInConfig(s string) bool {
	v := a.value.text
	switch {
	case !all(v, isLower) && (all(v, isLetter) || isAboutSecrets(v)):
		return false
	case a.link == linkTight:
		return !isOneOf(byteAt(s, a.value.end()), ",)")
	case a.link == linkAssign:
		return a.endsLine(s) && !isOneOf(a.name.before, ".[") && !isAboutSecrets(v)
	}
	return a.endsLine(s)
}

func (a *assignment) endsLine(s string) bool {
	c, _ := decodeAt(s, skipBlanks(s, a.value.end()))
	return isEOL(c) || c == '"' || c == '#'
}
