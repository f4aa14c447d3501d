package index

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/swar"
)

const (
	// longestWord keeps encoded blobs out of the index. It fits a SHA-256 in hex.
	longestWord = 64
	// longestIdentifier is the same for a word that has parts.
	longestIdentifier = 2 * longestWord
	// hashPrefix is how git abbreviates.
	hashPrefix = 7
)

// eachWord calls visit for each run of letters, digits and underscores. Scripts
// that are written without spaces give each character and each pair of them.
func eachWord(text string, visit func(word string)) {
	previous, previousEnd := 0, -1 // where the last unspaced character is
	for i := 0; i < len(text); {
		for i < len(text) && byteKinds[text[i]] == '.' {
			i++
		}
		start := i
		if i += wordLength(text[i:]); i > start {
			visit(text[start:i])
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if i += size; size > 1 && isUnspaced(r) {
			if visit(text[start:i]); previousEnd == start {
				visit(text[previous:i])
			}
			previous, previousEnd = start, i
		}
	}
}

// byteKinds has w for an ASCII character of a word, a dot for any other, and u for the bytes of longer characters.
const byteKinds = "" +
	"................................................wwwwwwwwww......" +
	".wwwwwwwwwwwwwwwwwwwwwwwwww....w.wwwwwwwwwwwwwwwwwwwwwwwwww....." +
	"uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu" +
	"uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu"

// wordLength returns the length of the word that text starts with, in a script that has spaces.
func wordLength(text string) (length int) {
	for {
		for length < len(text) && byteKinds[text[length]] == 'w' {
			length++
		}
		if length == len(text) || text[length] < utf8.RuneSelf {
			return length
		}
		r, size := utf8.DecodeRuneInString(text[length:])
		if !unicode.In(r, unicode.L, unicode.N, unicode.M) || isUnspaced(r) {
			return length
		}
		length += size
	}
}

func isUnspaced(r rune) bool {
	const firstThai, longVowel = 0x0E00, 'ー'
	return r >= firstThai && (r == longVowel || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// composed puts text in the one form in which full-width letters, half-width
// kana and the split characters of macOS file names all equal their usual ones.
func composed(text string) string {
	// Of ASCII, only the last character before a combining mark can change.
	start := max(0, swar.ASCII(text)-1)
	if rest := norm.NFKC.String(text[start:]); rest != text[start:] {
		return text[:start] + rest
	}
	return text
}

// termsOf returns what a word is indexed under. parts are what must be found for
// the word to count as found; whole, if not empty, is a closer match than they are.
func termsOf(word string) (parts []string, whole string) {
	if first, _ := utf8.DecodeRuneInString(word); isUnspaced(first) {
		return []string{word}, ""
	}
	if len(word) > longestIdentifier {
		return nil, ""
	}
	folded := Fold(word)
	if isHash(folded) {
		if len(folded) > hashPrefix {
			whole = folded
		}
		return []string{folded[:hashPrefix]}, whole
	}
	for _, part := range splitIdentifier(word) {
		if part = Fold(part); len(part) <= longestWord {
			parts = append(parts, stem(part))
		}
	}
	if len(parts) > 1 {
		whole = stem(strings.ReplaceAll(folded, "_", ""))
	}
	return parts, whole
}

func isHash(word string) bool {
	return len(word) >= hashPrefix && len(word) <= longestWord && strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsAny(word, "0123456789")
}

// splitIdentifier cuts parseHTTPConfig and parse_http_config alike.
func splitIdentifier(word string) []string {
	var parts []string
	for piece := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '_' }) {
		runes, start := []rune(piece), 0
		for i := 1; i < len(runes); i++ {
			// The s of "URLs" starts no word.
			endsAcronym := unicode.IsUpper(runes[i-1]) && i+1 < len(runes) && unicode.IsLower(runes[i+1]) && (i+2 < len(runes) || runes[i+1] != 's')
			if unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || endsAcronym) {
				parts, start = append(parts, string(runes[start:i])), i
			}
		}
		parts = append(parts, string(runes[start:]))
	}
	return parts
}

// Fold returns text in lower case and without accents.
func Fold(text string) string {
	text = strings.ToLower(text)
	if swar.ASCII(text) == len(text) {
		return text
	}
	var out strings.Builder
	for _, r := range composed(text) {
		if plain, ok := unaccented(r); ok {
			out.WriteString(plain)
			continue
		}
		// Marks in other scripts are letters in their own right.
		const lastCyrillic, firstExtended, lastExtended = 0x052F, 0x1E00, 0x1FFF
		if r >= utf8.RuneSelf && (r <= lastCyrillic || firstExtended <= r && r <= lastExtended) {
			if r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r))); unicode.Is(unicode.Mn, r) {
				continue
			}
		}
		out.WriteRune(r)
	}
	return out.String()
}

// unaccented knows the letters that Unicode does not take apart.
func unaccented(r rune) (string, bool) {
	switch r {
	case 'ß':
		return "ss", true
	case 'æ':
		return "ae", true
	case 'œ':
		return "oe", true
	case 'ø':
		return "o", true
	case 'ł':
		return "l", true
	case 'đ', 'ð':
		return "d", true
	case 'ı':
		return "i", true
	case 'ς':
		return "σ", true
	}
	return "", false
}

func stem(word string) string {
	if len(word) < 3 || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	env := snowballstem.NewEnv(regular(word))
	english.Stem(env)
	return env.Current()
}
