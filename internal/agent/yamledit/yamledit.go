// Package yamledit changes a YAML settings file in place, and leaves every other
// byte as it is. [Parse] gives a [Document], whose [Document.Result] reports the
// first edit that failed. Values are given as YAML on one line.
package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
)

// largest keeps the parser, which takes some hundred bytes a value, within bounds.
const largest = 1 << 20

// Document is a file that is being edited.
type Document struct {
	Value
	// text has no byte order mark, and ends its last line.
	text, mark, newline string
	unended             bool
	blanks              agent.Blanks
	err                 error
}

// Parse reads a file. blanks are those of the edits that are to be undone.
func Parse(data []byte, blanks agent.Blanks) (*Document, error) {
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("line 1: it is not UTF-8")
	}
	if len(data) > largest {
		return nil, fmt.Errorf("it is larger than %d MB, the most for settings in YAML", largest>>20)
	}
	d := &Document{newline: "\n", blanks: agent.Blanks{}}
	maps.Copy(d.blanks, blanks)
	text, marked := strings.CutPrefix(string(data), "\ufeff")
	if marked {
		d.mark = "\ufeff"
	}
	// Parsers differ on whether a second is part of the first key.
	if strings.HasPrefix(text, "\ufeff") {
		return nil, errors.New("line 1: it begins with two byte order marks; save it with none")
	}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	// To YAML these end a line too, so its numbers would not be ours.
	lines := strings.ReplaceAll(text, "\r\n", "\n")
	if at := strings.IndexAny(lines, "\r\u0085\u2028\u2029"); at >= 0 {
		d.err = fmt.Errorf("line %d: it has a line break that is neither LF nor CRLF, which baton cannot edit around", 1+strings.Count(lines[:at], "\n"))
	}
	if d.unended = text != "" && !strings.HasSuffix(text, "\n"); d.unended {
		text += d.newline
	}
	if err := d.load(text); err != nil {
		return nil, located(text, err)
	}
	if d.node != nil && d.node.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: the settings are not a mapping", d.node.Line)
	}
	return d, nil
}

func (d *Document) load(text string) error {
	var file yaml.Node
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return err
	}
	if d.text, d.node = text, nil; len(file.Content) > 0 && file.Content[0].Tag != "!!null" {
		d.node = file.Content[0]
	}
	return nil
}

// located names the line after the last at which the file could have ended. The
// parser's own number is often that of the enclosing block, or is missing.
func located(text string, err error) error {
	lines := slices.Collect(strings.Lines(text))
	upTo := func(line int) error { return new(Document).load(strings.Join(lines[:line], "")) }
	// Each step back parses the file again, so start where the same error first shows.
	const mostSteps = 50
	sound := sort.Search(len(lines), func(i int) bool { return fmt.Sprint(upTo(i+1)) == err.Error() })
	for steps := 0; sound > 0 && steps < mostSteps && upTo(sound) != nil; steps++ {
		sound--
	}
	what := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, rest, ok := strings.Cut(what, ": "); ok && strings.HasPrefix(what, "line ") {
		what = rest
	}
	return fmt.Errorf("line %d: %s", sound+1, what)
}

// Result returns the file as it now is, and what it takes to undo the edits.
func (d *Document) Result() ([]byte, agent.Blanks, error) {
	text := d.text
	if d.unended {
		text = strings.TrimSuffix(text, d.newline)
	}
	return []byte(d.mark + text), d.blanks, d.err
}

// Value is a part of a document. The zero Value is one that is absent.
type Value struct{ node *yaml.Node }

// Exists reports whether there is a value, even a null one.
func (v Value) Exists() bool { return v.node != nil }

// At returns the value below some keys.
func (v Value) At(path ...string) Value {
	for _, key := range path {
		_, v.node = member(v.node, key)
	}
	return v
}

// Items returns the items of a list.
func (v Value) Items() (items []Value) {
	if v.node != nil && v.node.Kind == yaml.SequenceNode {
		for _, item := range v.node.Content {
			items = append(items, Value{item})
		}
	}
	return items
}

// Text returns a scalar.
func (v Value) Text() string {
	if v.node == nil || v.node.Kind != yaml.ScalarNode {
		return ""
	}
	return v.node.Value
}

// member takes the last of a key that repeats, as Python does.
func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping != nil && mapping.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if pair[0].Value == name {
				key, value = pair[0], pair[1]
			}
		}
	}
	return key, value
}

// String returns text as YAML, which takes any string of JSON.
func String(text string) string { return jsonedit.Quote(text) }
