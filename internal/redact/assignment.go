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
	a := assignment{name: k.nameAround(s, at)}
	if a.name.strength == saysNothing {
		return secret{}
	}
	var start int
	if start, a.link = readLink(s, a.name.end); a.link == linkNone {
		return secret{}
	}
	if a.value = readValue(s, start); !a.holdsSecret(s) {
		return secret{}
	}
	hit := a.value.secret(s, a.name.kind)
	if quote := s[a.name.end:skipChar(s, a.name.end, '"')]; a.link == linkColon && hit.start == start && all(a.value.text, isDigit) {
		hit.quote = quote // a number in JSON
	}
	return hit
}

func (a *assignment) holdsSecret(s string) bool {
	v := a.value.text
	if isPlaceholder(v) || isLocation(v) || !a.value.quoted && a.isExpression() {
		return false
	}
	switch says := a.strength(); {
	case says == saysNothing:
		return false
	case says == saysMaybe:
		return len(v) >= 16 && all(v, isBare) && looksGenerated(v)
	case a.link == linkProse || a.link == linkSpace && !a.name.isFlag():
		return a.isSpokenSecret(s)
	case says == saysToken:
		return looksLikeToken(v) || a.name.kind == "password" && looksLikePassword(v) ||
			a.isSetting() && len(v) >= 8 && some(v, isLetter) && all(v, isBare) && !isOrdinaryWord(v)
	default:
		return a.isLiteralPassword(s)
	}
}

// strength discounts the name where the link to the value is loose.
func (a *assignment) strength() strength {
	switch {
	case a.link == linkComma && !a.value.quoted:
		return saysNothing
	case a.link == linkComma, a.link == linkSpace && !a.name.isFlag() && a.name.kind != "password":
		return min(a.name.strength, saysMaybe)
	}
	return a.name.strength
}

// isSetting reports whether this is a flag or an environment variable, whose
// bare words are data.
func (a *assignment) isSetting() bool {
	return a.name.isFlag() || a.name.isVariable() && (a.link == linkTight || a.link == linkColon || a.value.quoted)
}

// isExpression reports whether a bare value is program text.
func (a *assignment) isExpression() bool {
	v := a.value.text
	if a.isSetting() && a.link == linkTight && some(v, isDigit) {
		return false
	}
	return isCode(v) || a.link == linkAssign && isPhrase(v) && all(v, isWord) || a.link == linkSpace && v[0] == '-'
}

// isSpokenSecret is strict, because most sentences about a password do not give it.
func (a *assignment) isSpokenSecret(s string) bool {
	v := a.value.text
	if a.name.strength < saysPassword {
		return len(v) >= 12 && all(v, isBare) && looksGenerated(v)
	}
	if a.value.quoted && a.link == linkProse && s[a.value.start-1] != '`' {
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
		return !isAboutSecrets(v) && (a.isSetting() || !isUpper(v[0]) || some(v, isDigit))
	case looksLikePassword(v) || looksGenerated(v):
		return true
	case a.link == linkSpace:
		// "the --password flag takes…" is a sentence.
		return a.value.quoted || a.endsLine(s) || byteAt(s, skipBlanks(s, a.value.end())) == '-'
	case a.isSetting():
		return true
	case a.value.quoted:
		return !isPhrase(v) || !isAboutSecrets(v)
	}
	// A bare word is a password in a config file or a query string. In code it is
	// a variable or a type, with a capital or a telling name, or with more to follow.
	if isAboutSecrets(v) && !all(v, isLower) || all(v, isLetter) && !all(v, isLower) {
		return false
	}
	return a.endsLine(s) || a.link == linkTight && !isOneOf(byteAt(s, a.value.end()), ",)")
}

func (a *assignment) endsLine(s string) bool {
	c, _ := decodeAt(s, skipBlanks(s, a.value.end()))
	return isEOL(c) || c == '"' || c == '#'
}
