package redact

import "strings"

var authSchemes = []string{"bearer", "basic", "token", "bot", "apikey", "api-key", "key", "oauth", "negotiate", "ntlm", "ssws"}

// matchURLPassword matches the password in scheme://user:password@host.
func matchURLPassword(s string, at int) secret {
	if !strings.HasPrefix(s[at:], "://") {
		return secret{}
	}
	user := at + len("://")
	colon := peek(s, user, func(c byte) bool { return isDotted(c) || isOneOf(c, "%+@~${}") })
	if byteAt(s, colon) != ':' {
		return matchURLToken(s, user)
	}
	start := colon + 1
	if port := peek(s, start, isDigit); port > start && isOneOf(byteAt(s, port), "/?#,)]") {
		return secret{}
	}
	// Tokens serve as passwords, and some outgrow the window. The next URL
	// bounds the search instead.
	rest, _, _ := strings.Cut(clip(s, start, 32*window)[start:], "://")
	rest = rest[:skipDecoded(rest, 0, isBare)]
	n := passwordLen(rest)
	if n <= 0 || isPlaceholder(rest[:n]) || strings.HasPrefix(rest[n:], "@sha256:") {
		return secret{}
	}
	return secret{start: start, end: start + n, kind: "url-password"}
}

// passwordLen finds the last "@" before the path, since people leave the ones
// in their passwords unescaped.
func passwordLen(rest string) int {
	first := strings.IndexByte(rest, '@')
	if first < 0 || strings.Contains(rest[:first], "/") && !looksLikeToken(rest[:first]) {
		return 0
	}
	host, _, _ := strings.Cut(rest[first:], "/")
	return first + strings.LastIndexByte(host, '@')
}

// headerValue returns where the value of the header named at s[at:] starts, in
// a request, a command or a table of headers.
func headerValue(s string, at int, name string) (start int, ok bool) {
	if !hasPrefixFold(s[at:], name) {
		return 0, false
	}
	start, link := readLink(s, at+len(name))
	if link == linkNone || link == linkSpace || link == linkProse {
		return 0, false
	}
	return skipQuote(s, skipChar(s, start, '[')), true
}

func matchAuthorization(s string, at int) secret {
	start, ok := headerValue(s, at, "authorization")
	if !ok {
		return secret{}
	}
	scheme := peek(s, start, isSlug)
	hasScheme := byteAt(s, scheme) == ' ' && listed(s[start:scheme], authSchemes)
	if hasScheme {
		start = skipBlanks(s, scheme)
	}
	v := readBare(s, start)
	if isPlaceholder(v.text) || isCode(v.text) {
		return secret{}
	}
	// Basic credentials can be short, and all letters.
	encoded := hasScheme && len(v.text) >= 6 && (some(v.text, isDigit) || count(v.text, isUpper) > 1 && isMixedCase(v.text))
	if !encoded && !looksLikeToken(v.text) {
		return secret{}
	}
	return v.secret(s, "authorization")
}

// matchBearer matches a bearer token that stands without its header's name.
func matchBearer(s string, at int) secret {
	const scheme = "bearer "
	if !hasPrefixFold(s[at:], scheme) {
		return secret{}
	}
	v := readBare(s, at+len(scheme))
	if len(v.text) < 16 || isPlaceholder(v.text) || isCode(v.text) || !looksGenerated(v.text) {
		return secret{}
	}
	return v.secret(s, "authorization")
}

// matchCookie hides the whole header: any cookie in it may be the session.
func matchCookie(s string, at int) secret {
	start, ok := headerValue(s, at, "cookie")
	if !ok {
		return secret{}
	}
	end, worthHiding := start, false
	for pair := start; worthHiding || pair < start+4*window; pair = skipBlanks(s, end+1) {
		equals := peek(s, pair, isDotted)
		if equals == pair || byteAt(s, equals) != '=' {
			break
		}
		stop := cookieValueEnd(s, equals+1, worthHiding)
		if v := s[equals+1 : stop]; !worthHiding && len(v) >= 4 && !isPlaceholder(v) && !isCode(v) {
			worthHiding, stop = true, cookieValueEnd(s, equals+1, true)
		}
		if end = stop; byteAt(s, end) != ';' {
			break
		}
	}
	if !worthHiding {
		return secret{}
	}
	return secret{start: start, end: end, kind: "cookie"}
}

func cookieValueEnd(s string, from int, whole bool) int {
	if !whole {
		s = clip(s, from, window)
	}
	return skipDecoded(s, from, func(c byte) bool { return isBare(c) && c != ';' })
}
