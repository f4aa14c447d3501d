package redact

import "strings"

// looksGenerated reports whether v reads as a machine's output, not a person's.
func looksGenerated(v string) bool {
	if isMasked(v) {
		return false
	}
	switch {
	case !some(v, isDigit):
		return hasRandomCase(v) && longestRun(v, isLetter) >= 12
	case !some(v, isLetter):
		return false
	}
	return longestRun(v, isAlnum) >= 20 || switches(v)*6 >= len(v)
}

// hasRandomCase reports whether v mixes in more capitals than camelCase does.
func hasRandomCase(v string) bool {
	capitals, small := count(v, isUpper), count(v, isLower)
	return capitals*10 >= (capitals+small)*3 && small*8 > capitals
}

// switches counts the changes between digits and letters, and up to capitals.
func switches(v string) int {
	n := 0
	for i := 1; i < len(v); i++ {
		a, b := v[i-1], v[i]
		if isAlnum(a) && isAlnum(b) && isDigit(a) != isDigit(b) || isLower(a) && isUpper(b) {
			n++
		}
	}
	return n
}

func longestRun(v string, class func(byte) bool) int {
	longest := 0
	for i := 0; i < len(v); i++ {
		end := skip(v, i, class)
		longest, i = max(longest, end-i), end
	}
	return longest
}

func isNumber(v string) bool {
	return some(v, isDigit) && all(v, func(c byte) bool { return isDigit(c) || isOneOf(c, "+-.eE") })
}

func isMixedCase(v string) bool { return some(v, isUpper) && some(v, isLower) }

func looksLikeToken(v string) bool {
	if len(v) < 6 || !all(v, isBare) {
		return false
	}
	return some(v, isDigit) && some(v, isLetter) || len(v) >= 12 && hasRandomCase(v) && !isAboutSecrets(v) ||
		len(v) >= 20 && (all(v, isLower) || all(v, isDigit))
}

// looksLikePassword reports whether v has letters, and a digit or a symbol that
// no word or identifier would have.
func looksLikePassword(v string) bool {
	if len(v) < 6 || !some(v, isLetter) || !all(v, isBare) {
		return false
	}
	return some(v, isDigit) || strings.ContainsAny(v[1:len(v)-1], "!@#$%^&*") || looksGenerated(v)
}

// isJumble reports whether v is letters, digits and marks drawn at random.
func isJumble(v string) bool {
	if len(v) < 12 || !some(v, isLetter) {
		return false
	}
	kinds := count("!@#$%^&*", func(mark byte) bool { return isOneOf(mark, v) })
	return kinds >= 3 && switches(v) >= 3 && switches(v)*12 >= len(v)
}

// isPhrase reports whether v is words joined by separators: your-key-here.
func isPhrase(v string) bool {
	return strings.ContainsAny(v, "-_./") && longestRun(v, isAlnum) < 16 &&
		count(v, isDigit) <= 4 && switches(v)*8 < len(v) && !hasRandomCase(v)
}
