// Package terminal keeps text from driving the terminal that shows it. All that is stored passes
// [Plain]. All that is printed passes [Shown] or [JSON], since the names of files and
// branches, and what an earlier version stored, never passed the first.
package terminal

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/swar"
)

// Plain returns text as valid UTF-8 without escape sequences, control characters but for
// tab and newline, or the marks that reorder a line. A lone carriage return becomes a newline.
func Plain(text string) string {
	return mend(text, func(r rune, rest string) (string, int) {
		switch r {
		case '\x1b':
			return "", escapeLength(rest)
		case '\r':
			return "\n", 1
		case utf8.RuneError:
			return string(r), 1
		}
		return "", utf8.RuneLen(r)
	})
}

// Shown is like [Plain], but leaves a mark for each character. Were it dropped, its
// neighbours could join to close a fence, and a file's name would pass for another.
func Shown(text string) string {
	return mend(text, func(_ rune, rest string) (string, int) {
		_, size := utf8.DecodeRuneInString(rest)
		return string(utf8.RuneError), size
	})
}

// mend asks, at each character that cannot stay, what replaces how many bytes from there.
func mend(text string, replace func(r rune, rest string) (with string, size int)) string {
	n := plainLength(text)
	if n == len(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for ; n < len(text); n = plainLength(text) {
		out.WriteString(text[:n])
		if text = text[n:]; strings.HasPrefix(text, "\r\n") {
			text = text[1:]
			continue
		}
		r, _ := utf8.DecodeRuneInString(text)
		with, size := replace(r, text)
		out.WriteString(with)
		text = text[size:]
	}
	out.WriteString(text)
	return out.String()
}

// plainLength returns how much of the start of text may stay as it is.
func plainLength(text string) int {
	for i := 0; i < len(text); {
		if i+swar.Width <= len(text) {
			g := swar.At(text, i)
			doubtful := g.Below(' ')&^g.Equal('\n')&^g.Equal('\t') | g.Equal(0x7f) | g.NotASCII()
			if doubtful == 0 {
				i += swar.Width
				continue
			}
			i += doubtful.First()
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if isControl(r) || r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
	return len(text)
}

func isControl(r rune) bool {
	reorders := 0x202a <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
	return r < ' ' && r != '\n' && r != '\t' || 0x7f <= r && r < 0xa0 || reorders
}

// escapeLength returns the length of the escape sequence that text starts with.
func escapeLength(text string) int {
	const longest = 2048
	text = text[:min(len(text), longest)]
	if len(text) < 2 {
		return 1
	}
	switch text[1] {
	case '[':
		if end := strings.IndexFunc(text[2:], func(r rune) bool { return r < ' ' || r > '?' }); end >= 0 && text[2+end] >= '@' && text[2+end] <= '~' {
			return end + 3
		}
	case ']', 'P', '_': // a title, a link or a picture, which a terminator ends
		if end := strings.IndexAny(text[2:], "\a\x1b\n"); end >= 0 {
			return end + 2
		}
	case '(', ')': // a character set
		return min(len(text), 3)
	case '\\', '7', '8', '=', '>':
		return 2
	}
	return 1
}

// JSON returns a writer for a [json.Encoder], which escapes only the first range of control
// characters. It escapes the rest, and so changes no value. Each write must end with a character.
func JSON(w io.Writer) io.Writer { return escaper{w} }

type escaper struct{ io.Writer }

func (e escaper) Write(data []byte) (int, error) {
	for rest := data; ; {
		i := bytes.IndexFunc(rest, isControl)
		if i < 0 {
			_, err := e.Writer.Write(rest)
			return len(data), err
		}
		r, size := utf8.DecodeRune(rest[i:])
		if _, err := fmt.Fprintf(e.Writer, `%s\u%04x`, rest[:i], r); err != nil {
			return 0, err
		}
		rest = rest[i+size:]
	}
}
