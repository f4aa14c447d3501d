package redact

import "strings"

// addPlaces registers the secrets that no name announces, but that a format gives a fixed place.
func (x *index) addPlaces() {
	x.add("@tcp(", matchDSNPassword)
	x.add(":5432:", matchPgpass)
	x.add("Signature=", matchURLSignature)
	x.add(" BY ", matchIdentifiedBy)
	x.add(" by ", matchIdentifiedBy)
	x.add("Private-Lines:", matchPuTTYKey)
	for _, member := range jwkSecrets {
		x.add(`"`+member+`"`, matchJWKMember)
		if len(member) == 1 {
			x.add(`"`+member+`\`, matchJWKMember)
		}
	}
}

// matchURLToken matches a token that stands for the user in scheme://token@host.
func matchURLToken(s string, user int) secret {
	end := peek(s, user, isSlug)
	if byteAt(s, end) != '@' || longestRun(s[user:end], isAlnum) < 20 || !looksGenerated(s[user:end]) {
		return secret{}
	}
	return secret{start: user, end: end, kind: "url-password"}
}

// matchDSNPassword matches the password in user:password@tcp(host), as Go names a MySQL server.
func matchDSNPassword(s string, at int) secret {
	if !strings.HasPrefix(s[at:], "@tcp(") {
		return secret{}
	}
	_, password, _ := strings.Cut(s[peekBack(s, at, isBare):at], ":")
	if isPlaceholder(password) || isOrdinaryWord(password) || strings.HasSuffix(password, "]") {
		return secret{}
	}
	return secret{start: at - len(password), end: at, kind: "url-password"}
}

// matchPgpass matches the last field of host:5432:database:user:password.
func matchPgpass(s string, at int) secret {
	if !strings.HasPrefix(s[at:], ":5432:") {
		return secret{}
	}
	start := at + len(":5432:")
	for range 2 {
		end := peek(s, start, func(c byte) bool { return isSlug(c) || c == '*' })
		if end == start || isDigit(s[start]) || byteAt(s, end) != ':' {
			return secret{}
		}
		start = end + 1
	}
	if v := readBare(s, start); !isPlaceholder(v.text) && !isOrdinaryWord(v.text) {
		return v.secret(s, "password")
	}
	return secret{}
}

// matchURLSignature matches the part of a signed URL that grants it, at Amazon, Google and their like.
func matchURLSignature(s string, at int) secret {
	if !strings.HasPrefix(s[at:], "Signature=") || !isOneOf(byteAt(s, at-1), "-?&") && !strings.HasSuffix(s[:at], `\u0026`) {
		return secret{}
	}
	return matchEncoded(s, at+len("Signature="), "url-signature")
}

// matchIdentifiedBy matches the password of a user of MySQL or Oracle.
func matchIdentifiedBy(s string, at int) secret {
	if !hasPrefixFold(s[at:], " by ") || !hasSuffixFold(s[:at], "identified") && !hasSuffixFold(s[:at], "_password") {
		return secret{}
	}
	// In small letters it may be a sentence.
	v := readValue(s, at+len(" by "))
	if !v.quoted || isPlaceholder(v.text) || isOrdinaryWord(v.text) || s[at+1] == 'b' && (s[v.start-1] != '\'' || !looksLikePassword(v.text)) {
		return secret{}
	}
	return v.secret(s, "password")
}

func matchPuTTYKey(s string, at int) secret {
	const header = "Private-Lines: "
	if !strings.HasPrefix(s[at:], header) {
		return secret{}
	}
	body := peek(s, at+len(header), isDigit)
	if end := cutKeyEnd(s, body); end > body {
		return secret{start: at, end: end, kind: "private-key"}
	}
	return secret{}
}

// jwkSecrets are the members that only a private JSON Web Key has.
var jwkSecrets = []string{"d", "k", "p", "q", "dp", "dq", "qi"}

func matchJWKMember(s string, at int) secret {
	end := peek(s, at+1, isLower)
	if s[at] != '"' || !listed(s[at+1:end], jwkSecrets) {
		return secret{}
	}
	start, link := readLink(s, end)
	if link != linkColon {
		return secret{}
	}
	const longestKey = 4096
	start = skipQuote(s, start)
	body := s[start:peek(s, start, isSlug)]
	if len(body) < 22 || !isMixedCase(body) || !strings.Contains(clip(s, at, longestKey)[max(0, at-longestKey):], `"kty`) {
		return secret{}
	}
	return secret{start: start, end: skip(s, start, isSlug), kind: "private-key"}
}
