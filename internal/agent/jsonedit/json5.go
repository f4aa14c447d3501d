package jsonedit

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// fromJSON5 respells the strings, names and numbers that only JSON5 has. It returns what
// each was, by its offset in the result. What is wrong is left for the parser to find.
func fromJSON5(data []byte) (plain []byte, spelled map[int][]byte) {
	spelled = map[int][]byte{}
	for len(data) > 0 {
		token, standard := nextToken(data)
		if data = data[len(token):]; standard == "" {
			plain = append(plain, token...)
			continue
		}
		spelled[len(plain)] = token
		plain = append(plain, standard...)
	}
	return plain, spelled
}

// nextToken returns the start of data, and how JSON spells it if that differs.
func nextToken(data []byte) (token []byte, standard string) {
	through := func(end string) []byte {
		if i := bytes.Index(data[2:], []byte(end)); i >= 0 {
			return data[:2+i+len(end)]
		}
		return data
	}
	switch {
	case bytes.HasPrefix(data, []byte("//")):
		return through("\n"), ""
	case bytes.HasPrefix(data, []byte("/*")):
		return through("*/"), ""
	case data[0] == '"' || data[0] == '\'':
		return nextString(data)
	}
	end := bytes.IndexAny(data, " \t\r\n{}[]:,/\"'")
	if end < 0 {
		end = len(data)
	}
	if end == 0 {
		return data[:1], ""
	}
	word := string(data[:end])
	switch {
	case isName(data[end:]):
		return data[:end], Quote(word)
	case json.Valid(data[:end]):
	case strings.TrimLeft(word, "+-") == "Infinity" || word == "NaN":
		return data[:end], "null"
	default:
		base := 10 // Go would take a leading zero for octal
		if strings.ContainsAny(word, "xX") {
			base = 0
		}
		if n, err := strconv.ParseInt(word, base, 64); err == nil {
			return data[:end], strconv.FormatInt(n, 10)
		} else if n, err := strconv.ParseFloat(word, 64); err == nil && strings.ContainsAny(word, "0123456789") {
			return data[:end], strconv.FormatFloat(n, 'g', -1, 64)
		}
	}
	return data[:end], ""
}

// isName reports whether a colon comes next.
func isName(after []byte) bool {
	for {
		after = bytes.TrimLeft(after, " \t\r\n")
		if !bytes.HasPrefix(after, []byte("//")) && !bytes.HasPrefix(after, []byte("/*")) {
			return bytes.HasPrefix(after, []byte(":"))
		}
		comment, _ := nextToken(after)
		after = after[len(comment):]
	}
}

func nextString(data []byte) (token []byte, standard string) {
	var text strings.Builder
	for i := 1; i < len(data) && data[i] != '\n'; i++ {
		switch c := data[i]; {
		case c == data[0] && json.Valid(data[:i+1]):
			return data[:i+1], ""
		case c == data[0]:
			return data[:i+1], Quote(text.String())
		case c != '\\' || i+1 == len(data):
			text.WriteByte(c)
		case bytes.HasPrefix(data[i+1:], []byte("\r\n")):
			i += 2
		case data[i+1] == '\n':
			i++
		default:
			const longestEscape = len(`\u0000`)
			escape := string(data[i:min(len(data), i+longestEscape)])
			if r, _, rest, err := strconv.UnquoteChar(escape, data[0]); err == nil && r != utf8.RuneError {
				text.WriteRune(r)
				i += len(escape) - len(rest) - 1
			} else {
				i++
				text.WriteByte(data[i])
			}
		}
	}
	return data, "" // it has no end, and a quote that is respelled later must not give it one
}

// noteSpellings remembers the literals at the offsets of spelled. Each is known by its first byte, which stays put through edits.
func (d *Document) noteSpellings(spelled map[int][]byte) {
	d.spelled = map[*byte][]byte{}
	for v := range d.root.All() {
		if literal, ok := v.Value.(hujson.Literal); ok && spelled[v.StartOffset] != nil {
			d.spelled[&literal[0]] = spelled[v.StartOffset]
		}
	}
}

// pack returns the document with its own spellings.
func (d *Document) pack() []byte {
	for v := range d.root.All() {
		if literal, ok := v.Value.(hujson.Literal); ok && d.spelled[&literal[0]] != nil {
			v.Value = hujson.Literal(d.spelled[&literal[0]])
			defer func() { v.Value = literal }()
		}
	}
	return d.root.Pack()
}
