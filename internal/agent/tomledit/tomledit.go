// Package tomledit changes one table of a TOML file, whether that is spelled with
// a header, with dotted keys or inline, and leaves every other byte as it is.
// Removing a table that was added gives back the same file.
package tomledit

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const byteOrderMark = "\ufeff"

// Decode reads a file into value. Its error names the line.
func Decode(data []byte, value any) error {
	err := toml.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), value)
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := broken.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// Pair is a bare key, and a value spelled by [String] or [Strings].
type Pair struct{ Key, Value string }

// String spells a string.
func String(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

// Strings spells a list of strings.
func Strings(texts []string) string {
	var quoted []string
	for _, text := range texts {
		quoted = append(quoted, String(text))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// AddTable adds a table that is not there yet, whose path is of bare keys.
func AddTable(data []byte, path []string, pairs ...Pair) ([]byte, error) {
	var lines []string
	for _, pair := range pairs {
		lines = append(lines, pair.Key+" = "+pair.Value)
	}
	return edit(data, func(text string) string {
		// No header can add to an inline table, so the new one goes into the innermost.
		for _, e := range slices.Backward(entries(text)) {
			if e.isInlineTable && isUnder(path, e.path) {
				added := strings.Join(path[len(e.path):], ".") + " = { " + strings.Join(lines, ", ") + " }"
				if inside := e.value + 1; text[skipSpace(text, inside)] != '}' {
					added += ","
				}
				return text[:e.value+1] + added + text[e.value+1:]
			}
		}
		return appendLines(text, slices.Insert(lines, 0, "["+strings.Join(path, ".")+"]"))
	})
}

// Set replaces the values of keys that the table at path has.
func Set(data []byte, path []string, pairs ...Pair) ([]byte, error) {
	return edit(data, func(text string) string {
		for _, e := range slices.Backward(entries(text)) {
			for _, pair := range pairs {
				if !e.isHeader && slices.Equal(e.path, append(slices.Clip(path), pair.Key)) {
					text = text[:e.value] + pair.Value + text[e.end:]
				}
			}
		}
		return text
	})
}

// Remove deletes the table at path, with the tables below it.
func Remove(data []byte, path []string) ([]byte, error) {
	return edit(data, func(text string) string {
		// From the end, so that no key outlasts its header; and afresh, since a cut can move a comma.
		for {
			all := slices.DeleteFunc(entries(text), func(e entry) bool { return !isUnder(e.path, path) })
			if len(all) == 0 {
				return text
			}
			if last := all[len(all)-1]; last.inline {
				text = cutMember(text, last)
			} else {
				text = cutLine(text, last)
			}
		}
	})
}

// edit gives change the text behind any byte order mark, and never returns a broken file.
func edit(data []byte, change func(text string) string) ([]byte, error) {
	var content map[string]any
	if err := Decode(data, &content); err != nil {
		return nil, err
	}
	text := strings.TrimPrefix(string(data), byteOrderMark)
	after := slices.Concat(data[:len(data)-len(text)], []byte(change(text)))
	if err := Decode(after, new(map[string]any)); err != nil {
		return nil, fmt.Errorf("the edit would break the file: %w", err)
	}
	return after, nil
}

func isUnder(path, table []string) bool {
	return len(path) >= len(table) && slices.Equal(path[:len(table)], table)
}
