package redact

import (
	"encoding/base64"
	"strconv"
	"strings"
)

// addShapes registers the tokens that a prefix and a run do not describe.
func (x *index) addShapes() {
	x.add("eyJ", matchJWT)
	x.add("AKIA", matchAWSKeyID)
	x.add("ASIA", matchAWSKeyID)
	x.add(":AA", matchTelegramToken)
	x.add("sig=", matchSASSignature)
	x.add("re_", matchResendKey)
	x.add("pat", matchAirtableToken)
	x.addInfixes()
	x.addPlaces()
	for _, digit := range "0123456789abcdef" {
		x.add("SK"+string(digit), matchTwilioKey)
	}
	// A Discord token starts with a decimal user id in base64.
	for id := 10; id < 100; id++ {
		x.add(base64.StdEncoding.EncodeToString([]byte(strconv.Itoa(id))), matchDiscordToken)
	}
}

func matchJWT(s string, at int) secret {
	// Starting only where a run of base64 starts, this reads each run once.
	// That allows a header longer than the window.
	if !strings.HasPrefix(s[at:], "eyJ") || !startsWord(s, at) {
		return secret{}
	}
	header := at
	for isSlug(byteAt(s, header)) {
		if header++; strings.HasPrefix(s[header:], "eyJ") && startsWord(s, header) {
			return secret{}
		}
	}
	if header-at < 12 || byteAt(s, header) != '.' {
		return secret{}
	}
	end := skip(s, header, isDotted)
	for s[end-1] == '.' {
		end--
	}
	if end-header < 12 {
		return secret{}
	}
	return secret{start: at, end: end, kind: "jwt"}
}

func matchAWSKeyID(s string, at int) secret {
	if !strings.HasPrefix(s[at:], "AKIA") && !strings.HasPrefix(s[at:], "ASIA") || !startsWord(s, at) {
		return secret{}
	}
	end := peek(s, at, isAlnum)
	id := s[at:end]
	if len(id) < 18 || len(id) > 24 || !all(id, isBase32) || isMasked(id[4:]) {
		return secret{}
	}
	// The secret key has no prefix, but it often follows its id, as in the
	// CSV file that the console hands out.
	key := peek(s, end, func(c byte) bool { return isOneOf(c, ",: \t") })
	keyEnd := peek(s, key, func(c byte) bool { return isBase64(c) && c != '=' })
	if keyEnd-key == 40 && isMixedCase(s[key:keyEnd]) {
		return secret{start: at, end: keyEnd, kind: "aws-secret-key"}
	}
	return secret{start: at, end: end, kind: "aws-key-id"}
}

// matchTelegramToken matches BOTID:AA…, which also follows "/bot" in API URLs.
func matchTelegramToken(s string, colon int) secret {
	if !strings.HasPrefix(s[colon:], ":AA") {
		return secret{}
	}
	id := max(peekBack(s, colon, isDigit), wordStart(s, colon, isAlnum))
	body := s[colon+1 : peek(s, colon+1, isSlug)]
	if colon-id < 6 || len(body) < 28 || isMasked(body) {
		return secret{}
	}
	return secret{start: id, end: skip(s, colon+1, isSlug), kind: "telegram-bot-token"}
}

// matchSASSignature matches the part of an Azure shared access URL that grants it.
func matchSASSignature(s string, at int) secret {
	if !strings.HasPrefix(s[at:], "sig=") || !startsWord(s, at) {
		return secret{}
	}
	return matchEncoded(s, at+len("sig="), "azure-sas")
}

// matchEncoded matches a long, generated value in a query string.
func matchEncoded(s string, start int, kind string) secret {
	isEncoded := func(c byte) bool { return isPadded(c) || c == '%' || c == '~' }
	if body := s[start:peek(s, start, isEncoded)]; len(body) < 30 || !looksGenerated(body) {
		return secret{}
	}
	return secret{start: start, end: skip(s, start, isEncoded), kind: kind}
}

// matchResendKey matches re_ID_SECRET. The prefix alone starts many names.
func matchResendKey(s string, at int) secret {
	const id, whole = len("re_12345678"), 36
	if byteAt(s, at+id) != '_' || !strings.HasPrefix(s[at:], "re_") || !startsWord(s, at) ||
		peek(s, at+id+1, isAlnum) != at+whole || switches(s[at:at+whole]) < 4 || count(s[at:at+whole], isUpper) < 5 {
		return secret{}
	}
	return secret{start: at, end: at + whole, kind: "resend-key"}
}

// matchAirtableToken matches patID.SECRET.
func matchAirtableToken(s string, at int) secret {
	const id, digits = len("pat12345678901234"), 64
	dot := at + id
	if byteAt(s, dot) != '.' || peek(s, dot+1, isHex) != dot+1+digits || !strings.HasPrefix(s[at:], "pat") || !all(s[at:dot], isAlnum) {
		return secret{}
	}
	return secret{start: at, end: dot + 1 + digits, kind: "airtable-token"}
}

func matchTwilioKey(s string, at int) secret {
	if !strings.HasPrefix(s[at:], "SK") || !startsWord(s, at) {
		return secret{}
	}
	end := peek(s, at, isAlnum)
	if body := s[at+len("SK") : end]; len(body) < 30 || len(body) > 34 || !all(body, isHex) {
		return secret{}
	}
	return secret{start: at, end: end, kind: "twilio-key"}
}

// matchDiscordToken matches USER.TIME.SIGNATURE.
func matchDiscordToken(s string, at int) secret {
	if !isOneOf(s[at], "MNO") || !startsWord(s, at) {
		return secret{}
	}
	user := peek(s, at, isAlnum)
	if user-at < 22 || user-at > 28 || byteAt(s, user) != '.' {
		return secret{}
	}
	signature := peek(s, user+1, isSlug) + 1
	if n := signature - user - 2; n < 6 || n > 7 || byteAt(s, signature-1) != '.' {
		return secret{}
	}
	if peek(s, signature, isSlug)-signature < 25 {
		return secret{}
	}
	return secret{start: at, end: skip(s, signature, isSlug), kind: "discord-token"}
}
