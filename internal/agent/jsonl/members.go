package jsonl

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Value is a JSON value that has not been decoded.
type Value string

// Parse decodes a string, and costs nothing for any other value.
func (v Value) Parse() gjson.Result {
	if v.isString() {
		return gjson.Result{Type: gjson.String, Raw: string(v), Str: v.Str()}
	}
	return gjson.Parse(string(v))
}

// Str returns a string decoded, and "" for any other value.
func (v Value) Str() string {
	if !v.isString() {
		return ""
	}
	return unquote(string(v[1 : len(v)-1]))
}

func (v Value) isString() bool { return len(v) > 1 && v[0] == '"' && v[len(v)-1] == '"' }

// Members returns the members of a valid object. Nearly all of a transcript is
// long strings, many of which are never wanted: this leaps over them, where
// gjson would walk and decode each.
func Members(object string) iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		rest, isObject := strings.CutPrefix(object, "{")
		for isObject {
			if rest, _ = cutMark(rest, ','); !strings.HasPrefix(rest, `"`) {
				return
			}
			name := rest[:stringLength(rest)]
			rest, _ = cutMark(rest[len(name):], ':')
			value := rest[:valueLength(rest)]
			if rest = rest[len(value):]; !yield(Value(name).Str(), Value(value)) {
				return
			}
		}
	}
}

// Elements returns the elements of a valid array.
func Elements(array string) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		rest, isArray := strings.CutPrefix(array, "[")
		for isArray {
			rest, _ = cutMark(rest, ',')
			value := rest[:valueLength(rest)]
			if rest = rest[len(value):]; value == "" || !yield(Value(value)) {
				return
			}
		}
	}
}

// Member returns one member of a valid object, decoded.
func Member(object, name string) gjson.Result { return member(object, name).Parse() }

func member(object, name string) Value {
	for key, value := range Members(object) {
		if key == name {
			return value
		}
	}
	return ""
}

func valueLength(text string) int {
	if strings.HasPrefix(text, `"`) {
		return stringLength(text)
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += stringLength(text[i:]) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			} else if depth--; depth == 0 {
				return i + 1
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return i
			}
		}
	}
	return len(text)
}

func stringLength(text string) int {
	for end := 1; ; end++ {
		quote := strings.IndexByte(text[end:], '"')
		if quote < 0 {
			return len(text)
		}
		if end += quote; !escaped(text, end) {
			return end + 1
		}
	}
}
