package postgres

import (
	"bytes"
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The numbers of PostgreSQL's types.
const (
	boolType   = 16
	bytesType  = 17
	int8Type   = 20
	int4Type   = 23
	float8Type = 701
)

// formatOf has bytes travel as they are, and all else as text.
func formatOf(oid uint32) int16 {
	if oid == bytesType {
		return 1
	}
	return 0
}

func encode(value driver.Value) []byte {
	switch v := value.(type) {
	case nil:
		return nil
	case []byte:
		return v
	case string:
		return escape(v)
	case int64:
		return strconv.AppendInt(nil, v, 10)
	default:
		return fmt.Append(nil, v)
	}
}

func decode(data []byte, oid uint32) driver.Value {
	if data == nil {
		return nil
	}
	switch oid {
	case boolType:
		return string(data) == "t"
	case bytesType:
		return bytes.Clone(data)
	case int8Type, int4Type:
		n, _ := strconv.ParseInt(string(data), 10, 64) // the server wrote it
		return n
	case float8Type:
		x, _ := strconv.ParseFloat(string(data), 64)
		return x
	default:
		return unescape(data)
	}
}

// PostgreSQL's text holds neither NUL nor invalid UTF-8. Each such byte is stored as one of 256
// private characters, and so is each byte of those characters themselves, so that all text comes back as it went.
const (
	firstEscape = 0x10FE00
	escapeStart = "\xf4\x8f"
)

func isEscape(r rune) bool { return r&^0xFF == firstEscape }

func escape(text string) []byte {
	out := make([]byte, 0, len(text))
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") && !strings.Contains(text, escapeStart) {
		return append(out, text...)
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == utf8.RuneError && size == 1 || isEscape(r) {
			r, size = firstEscape+rune(text[0]), 1
		}
		out, text = utf8.AppendRune(out, r), text[size:]
	}
	return out
}

func unescape(data []byte) string {
	if !bytes.Contains(data, []byte(escapeStart)) {
		return string(data)
	}
	var out []byte
	for _, r := range string(data) {
		if isEscape(r) {
			out = append(out, byte(r))
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// numbered writes a query's parameters as PostgreSQL does. A bare ? is the one after the highest so far.
func numbered(query string) string {
	var out []byte
	highest, quoted := 0, false
	for i := 0; i < len(query); i++ {
		if quoted = quoted != (query[i] == '\''); quoted || query[i] != '?' {
			out = append(out, query[i])
			continue
		}
		n := 0
		for ; i+1 < len(query) && '0' <= query[i+1] && query[i+1] <= '9'; i++ {
			n = n*10 + int(query[i+1]-'0')
		}
		if n == 0 {
			n = highest + 1
		}
		out, highest = strconv.AppendInt(append(out, '$'), int64(n), 10), max(highest, n)
	}
	return string(out)
}
