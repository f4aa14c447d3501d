package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type piece struct {
	text          string
	leans, broken bool
}

// split cuts a block into sentences. One that refers back, or follows the short
// title of an entry, stays with the one before if there is room.
func split(b block) []piece {
	const tooFewWords = 7
	var pieces []piece
	for _, sentence := range splitAtLabels(Split(b.text)) {
		refers := refersBack(sentence)
		if n := len(pieces); n > 0 && !IsQuestion(sentence) && !IsQuestion(pieces[n-1].text) {
			before := &pieces[n-1]
			isTitle := (b.kind == listItem || b.label != "") && Words(before.text).Len() < tooFewWords
			if (refers || isTitle || namesSubject(before.text, sentence)) && len(before.text)+len(sentence) < longestSentence && !strings.HasSuffix(sentence, ":") && !IsFiller(before.text) {
				before.text += " " + sentence
				continue
			}
		}
		pieces = append(pieces, piece{text: sentence, leans: refers})
	}
	return pieces
}

// namesSubject spots the likes of "Schema migrated.", without which the next
// sentence would not say what it is about, unless that turns to another matter.
func namesSubject(first, next string) bool {
	if !strings.HasSuffix(first, "ed.") || Words(first).Len() > 3 {
		return false
	}
	words := Words(next)
	turns := words.StartsWith("i", "i'll", "i've", "we", "next", "what's", "all") || words.HasAny("still", "not", "yet", "no") || strings.Contains(Head(next, 20), ": ")
	return !turns
}

// splitAtLabels parts a sentence such as "Added codes; still open: a test."
func splitAtLabels(sentences []string) (parts []string) {
	for _, sentence := range sentences {
		first, second, _ := strings.Cut(sentence, "; ")
		label, _, labelled := strings.Cut(second, ": ")
		if labelled && Words(label).Len() <= 3 && !strings.ContainsAny(label, "`;") && strings.Count(first, "`")%2 == 0 && strings.Count(first, "(") == strings.Count(first, ")") {
			parts, sentence = append(parts, first), Capital(second)
		}
		parts = append(parts, sentence)
	}
	return parts
}

func refersBack(sentence string) bool {
	return strings.HasPrefix(sentence, "(") || Words(sentence).StartsWith(
		"it", "it's", "its", "this", "that", "that's", "these", "those", "they", "they're", "so", "but", "and", "or", "otherwise",
		"instead", "then", "both", "neither", "same", "which", "in that case", "in this case", "if it", "if so", "if not", "if that")
}

// Split cuts one line of text into sentences.
func Split(text string) []string {
	var sentences []string
	start, depth, quoted := 0, 0, false
	for i, r := range text {
		if r == ' ' || 'a' <= r && r <= 'z' {
			continue
		}
		switch end := i + utf8.RuneLen(r); {
		case r == '`':
			quoted = !quoted
		case quoted:
		case r == '(':
			depth++
		case r == ')':
			depth = max(0, depth-1)
		case depth == 0 && end < len(text) && (r == '。' || r == '？' || r == '！' || isStop(r, text[start:i], text[end:])):
			sentences = append(sentences, strings.TrimSpace(text[start:end]))
			start = end
		}
	}
	return append(sentences, strings.TrimSpace(text[start:]))
}

func isStop(r rune, before, after string) bool {
	if r != '.' && r != '?' && r != '!' || !strings.HasPrefix(after, " ") || strings.HasSuffix(before, ".") || strings.HasSuffix(before, "/") {
		return false
	}
	switch strings.ToLower(before[strings.LastIndexAny(before, " (")+1:]) {
	case "e.g", "i.e", "vs", "etc", "cf", "approx", "incl":
		return r != '.'
	case "":
		// Standing alone it is an operator, as in "ok ? a : b", or else French.
		next, _ := utf8.DecodeRuneInString(after[1:])
		return r != '.' && unicode.IsUpper(next) && !strings.Contains(after, " : ")
	}
	// A number after a colon is a list marker.
	return !strings.HasSuffix(strings.TrimRight(before, "0123456789"), ": ")
}

// finish makes each piece a whole sentence of a length that a line can hold.
func finish(pieces []piece) []piece {
	for i := range pieces {
		p := &pieces[i]
		p.text = shorten(p.text)
		p.broken = p.broken || len(p.text) > longestSentence || strings.HasPrefix(p.text, "…") || strings.Contains(Tail(p.text, 5), "…")
		p.text = Stop(p.text)
	}
	return pieces
}

// shorten drops asides, and then last clauses, from a sentence that is too long.
func shorten(text string) string {
	for len(text) > longestSentence {
		open := strings.LastIndex(text, " (")
		length := strings.Index(text[open+1:], ")")
		if open < 0 || length < 0 || strings.Count(text[open+1:open+1+length], "(") > 1 || strings.Count(text[:open], "`")%2 == 1 {
			break
		}
		text = text[:open] + text[open+length+2:]
	}
	if len(text) <= longestSentence {
		return text
	}
	for _, joint := range []string{"; ", " — ", ", and ", ", so ", ", which ", ": "} {
		if cut := strings.LastIndex(text[:longestSentence], joint); cut > 60 && strings.Count(text[:cut], "`")%2 == 0 {
			return text[:cut]
		}
	}
	return text
}

// Stop ends text with a full stop, unless it has an ending.
func Stop(text string) string {
	text = strings.TrimRight(text, " ,;:")
	if text == "" || endsSentence(text) {
		return text
	}
	return text + "."
}

func endsSentence(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"”)`))
	return strings.ContainsRune(".?!…。？！", r)
}

// IsQuestion reports whether text ends in a question mark.
func IsQuestion(text string) bool {
	return strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？")
}

// IsFiller spots a sentence that only acknowledges, such as "Done."
func IsFiller(sentence string) bool { return Words(sentence).IsFiller() }

// IsFiller is [IsFiller] for a sentence's words.
func (p Phrase) IsFiller() bool {
	return p.Only("done", "ok", "okay", "perfect", "great", "good", "excellent", "yes", "right", "sure", "all",
		"applied", "updated", "fixed", "clean", "set", "got", "it", "you're", "absolutely", "exactly", "correct", "thanks", "green",
		"and", "pushed", "committed", "tests", "pass", "i", "found", "the", "issue", "problem", "bug", "now", "no", "took", "a", "look", "reviewed", "against", "code")
}

// Capital starts text with a capital, unless it starts with an identifier.
func Capital(text string) string {
	word, rest, _ := strings.Cut(text, " ")
	if strings.IndexFunc(strings.TrimRight(word, ","), func(r rune) bool { return !unicode.IsLower(r) && r != '\'' }) >= 0 || word == "" || isCode(word, rest) {
		return text
	}
	r, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(r)) + text[size:]
}

// Lower starts text in lower case, unless it starts with an identifier or an acronym.
func Lower(text string) string {
	r, size := utf8.DecodeRuneInString(text)
	word, rest, _ := strings.Cut(text[size:], " ")
	if word == "" && r != 'A' || isCode(word, rest) || strings.IndexFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '-' }) >= 0 {
		return text
	}
	return string(unicode.ToLower(r)) + text[size:]
}

// isCode reports whether a plain word is a variable or a program, by its name or by the operator or flag after it.
func isCode(word, rest string) bool {
	switch word {
	case "git", "npm", "pnpm", "npx", "pip", "pytest", "gofmt", "kubectl", "curl":
		return true
	}
	return strings.IndexAny(rest, "=<>*%") == 0 || strings.HasPrefix(rest, ":=") || strings.HasPrefix(rest, "!=") || strings.HasPrefix(rest, "+=") ||
		len(rest) > 2 && rest[0] == '-' && rest[1] == '-' && rest[2] != ' '
}
