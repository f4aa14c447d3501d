package redact

import "strings"

// An infix is the fixed part of a token that has random parts on both sides, or on the left alone.
type infix struct {
	kind, text string
	// The left part has exactly so many characters, and the right at least so many.
	left, right int
	class       func(byte) bool
}

var infixes = []infix{
	{"azure-client-secret", "7Q~", 3, 30, isAzure},
	{"azure-client-secret", "8Q~", 3, 30, isAzure},
	{"mailchimp-key", "-us", 32, 1, isHex},
	{"terraform-token", ".atlasv1.", 14, 40, isSlug},
}

func isAzure(c byte) bool { return isDotted(c) || c == '~' }

func (x *index) addInfixes() {
	for i := range infixes {
		x.add(infixes[i].text, infixes[i].match)
	}
}

func (f *infix) match(s string, at int) secret {
	start, right := at-f.left, at+len(f.text)
	if start < 0 || !strings.HasPrefix(s[at:], f.text) || !startsWord(s, start) || !all(s[start:at], f.class) || byteAt(s, start-1) == '\\' {
		return secret{}
	}
	if end := peek(s, right, f.class); end-right < f.right || isLetter(byteAt(s, end)) && end-right < window || !looksGenerated(s[start:end]) {
		return secret{}
	}
	return secret{start: start, end: skip(s, right, f.class), kind: f.kind}
}
