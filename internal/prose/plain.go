package prose

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// People and agents often write code without backticks. So a mark counts as Markdown only where code
// would not have it: one left standing costs a few bytes, and one wrongly taken makes 28 of 2**8.

// longestMarked bounds the search for the end of an emphasis or a link.
const longestMarked = 1000

// Plain returns text on one line, without emphasis, link targets or pictograms that only decorate.
func Plain(text string) string {
	if strings.Contains(text, "*") || strings.Contains(text, "](") {
		text = unmarked(text)
	}
	if isTidy(text) {
		return text
	}
	return strings.Join(withoutDecoration(strings.Fields(text)), " ")
}

// isTidy is a quick test for the lines that have no pictogram, and one space between words.
func isTidy(text string) bool {
	for _, r := range text {
		if r < ' ' || r >= utf8.RuneSelf && (isPictogram(r) || unicode.IsSpace(r)) {
			return false
		}
	}
	return len(strings.TrimSpace(text)) == len(text) && !strings.Contains(text, "  ")
}

// unmarked returns text without its emphasis and link targets.
func unmarked(text string) string {
	var out strings.Builder
	for {
		at := strings.IndexAny(text, "`*[")
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at])
		before, _ := utf8.DecodeLastRuneInString(out.String())
		text = text[at:]
		inner, rest, marked := cutLink(before, text)
		if !marked {
			inner, rest, marked = cutEmphasis(before, text)
		}
		if marked {
			out.WriteString(unmarked(inner))
		} else {
			rest = text[verbatim(text):]
			out.WriteString(text[:len(text)-len(rest)])
		}
		text = rest
	}
}

// verbatim returns the length of the code span that text starts with, or else of the run of its first character.
func verbatim(text string) int {
	run := len(text) - len(strings.TrimLeft(text, text[:1]))
	if text[0] == '`' {
		if end := strings.Index(text[run:], text[:run]); end >= 0 {
			return run + end + run
		}
	}
	return run
}

func isWordCharacter(r rune) bool {
	return r < utf8.RuneSelf && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r))
}

// cutEmphasis takes **bold** or *slanted words* off the start of text, which follows the character before.
func cutEmphasis(before rune, text string) (inner, rest string, ok bool) {
	const mostStars = 3
	if text[0] != '*' || isWordCharacter(before) || strings.ContainsRune(`)]}.=\'`, before) {
		return "", text, false
	}
	stars := verbatim(text)
	line, _, _ := strings.Cut(Head(text, longestMarked), "\n")
	for at := stars; at < len(line) && stars <= mostStars; at++ {
		if line[at] != '*' && line[at] != '`' {
			continue
		}
		run := verbatim(line[at:])
		if inner, rest = text[stars:at], text[at+run:]; line[at] == '*' && run == stars && !isInsideWord(inner, rest) {
			hugs := inner[0] != ' ' && !strings.ContainsRune(" ({[=", rune(inner[len(inner)-1]))
			return inner, rest, hugs && (stars > 1 && !isPattern(inner, rest) || isSlanted(before, inner, rest))
		}
		at += run - 1
	}
	return "", text, false
}

// isInsideWord spots the stars of 2**8 or src/**/a, by what is on either side.
func isInsideWord(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return last == '/' && next == '/' || (isWordCharacter(next) || next == '(') && !strings.ContainsRune(" :({[=", last)
}

// isPattern spots what stands between the stars of the likes of **/test/** and **/a/**.go.
func isPattern(inner, rest string) bool {
	word, _, _ := strings.Cut(rest, " ")
	return strings.HasSuffix(inner, "/") && (inner[0] == '/' || strings.ContainsFunc(word, isWordCharacter))
}

// isSlanted reports whether single stars are around words, and not part of a pattern or a pointer.
func isSlanted(before rune, inner, rest string) bool {
	word, _, _ := strings.Cut(rest, " ")
	return !strings.ContainsRune(`/"-`, before) && !strings.ContainsFunc(word, isWordCharacter) && inner[0] != '-' &&
		!strings.ContainsFunc(inner, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune(" '’-", r) })
}

// cutLink takes [text](target) off the start of text, which follows the character before.
func cutLink(before rune, text string) (inner, rest string, ok bool) {
	if text[0] != '[' || isWordCharacter(before) || strings.ContainsRune(")].", before) {
		return "", text, false
	}
	end := closing(text, '[', ']')
	if end <= 1 || !strings.HasPrefix(text[end+1:], "(") {
		return "", text, false
	}
	inner, rest = text[1:end], text[end+1:]
	if end = closing(rest, '(', ')'); end < 0 || !isAddress(rest[1:end]) {
		return "", text, false
	}
	return inner, rest[end+1:], true
}

// closing returns the index of the bracket that closes the one that text starts with, or -1.
func closing(text string, opens, closes byte) int {
	depth := 0
	for i := range min(len(text), longestMarked) {
		switch text[i] {
		case opens:
			depth++
		case closes:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// isAddress tells the target of a link from the arguments of a call, or a group in a regular expression.
func isAddress(target string) bool {
	first, _, more := strings.Cut(strings.Trim(target, "<>"), " ")
	if strings.Contains(first, "://") || strings.HasPrefix(first, "mailto:") {
		return true
	}
	rooted := len(first) > 1 && strings.ContainsRune("/#~", rune(first[0]))
	return !strings.ContainsAny(target, "|*?^$,") && (rooted || !more && (strings.Contains(first, "/") || len(path.Ext(first)) > 1))
}

// withoutDecoration drops the pictograms that open a sentence or end the text. Any other
// is what the words are about, and a cross may be all that says "no".
func withoutDecoration(words []string) (kept []string) {
	meant := false
	for i, word := range words {
		bare := strings.TrimLeftFunc(word, isPictogram)
		opens := len(kept) == 0 || endsSentence(kept[len(kept)-1])
		switch {
		case bare == word:
		case !strings.ContainsAny(word, "❌❎✗✘✖⛔🚫") && (opens || bare == "" && i == len(words)-1 && !meant):
			word = bare
		default:
			meant = true
		}
		if word != "" {
			kept = append(kept, word)
		}
	}
	return kept
}

func isPictogram(r rune) bool {
	return r >= 0x1F300 && r <= 0x1FAFF || r >= 0x2600 && r <= 0x27BF && r != '❯' || r == 0xFE0F || r == 0x200D
}

// Unlisted returns a line without the mark of a list item, a heading or a quotation. "--force", "-1" and "#12" have none.
func Unlisted(line string) string {
	line = strings.TrimSpace(line)
	if mark, rest, _ := strings.Cut(line, " "); line != "" && (strings.Trim(mark, "#") == "" || isBullet(mark) || mark == ">") {
		return Unlisted(rest)
	}
	return line
}

func isBullet(word string) bool { return word == "-" || word == "*" || word == "+" || word == "•" }
