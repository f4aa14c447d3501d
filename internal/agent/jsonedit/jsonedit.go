// Package jsonedit changes a JSON settings file as its owner would: comments,
// order, indentation, line endings and a byte order mark all stay, and removing
// what was appended, then [Document.Restore], gives back the same bytes.
// Start with [Syntax.Read] or [Syntax.Edit].
package jsonedit

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/safefile"
)

const byteOrderMark = "\ufeff"

// Syntax is what a file may hold beside plain JSON.
type Syntax int

// The syntaxes.
const (
	// Commented has comments and trailing commas.
	Commented Syntax = iota
	// JSON5 also has bare names, single quotes and looser numbers.
	JSON5
)

// Document is a settings file.
type Document struct {
	root            hujson.Value
	prefix          string
	indent, newline string
	// source is what was parsed, for the line numbers of errors.
	source []byte
	blanks map[string]string
	// emptied stands in for root once an empty file has been restored.
	emptied []byte
	// spelled has how a JSON5 file writes those literals that JSON writes otherwise.
	spelled map[*byte][]byte
}

// Read returns the [Document.Content] of a file, which need not exist.
func (s Syntax) Read(path string) (gjson.Result, error) {
	data, err := safefile.Read(path)
	if err != nil {
		return gjson.Result{}, err
	}
	d, err := s.Parse(data)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("%s: %w", path, err)
	}
	return d.Content(), nil
}

// Parse reads a JSON object. An empty file counts as an empty object.
func (s Syntax) Parse(data []byte) (*Document, error) {
	d := &Document{indent: "  ", newline: lineEnding(data), blanks: map[string]string{}}
	if rest, ok := bytes.CutPrefix(data, []byte(byteOrderMark)); ok {
		d.prefix, data = byteOrderMark, rest
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, errors.New("line 1: the file is UTF-16; save it as UTF-8")
	}
	if len(bytes.TrimSpace(data)) == 0 {
		d.blanks[wholeFile], data = string(data), []byte("{}\n")
	}
	var spelled map[int][]byte
	if s == JSON5 {
		data, spelled = fromJSON5(data)
	}
	if at := tooDeepAt(data); at >= 0 {
		return nil, fmt.Errorf("line %d: it is nested more than %d levels deep", 1+bytes.Count(data[:at], []byte("\n")), deepest)
	}
	d.source = data
	var err error
	if d.root, err = hujson.Parse(bytes.Clone(data)); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	d.noteSpellings(spelled)
	object, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("line 1: the settings are not a JSON object")
	}
	if len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		if i := strings.LastIndex(before, "\n"); i < 0 {
			d.indent, d.newline = "", ""
		} else if strings.TrimSpace(before[i:]) == "" {
			d.indent = before[i+1:]
		}
	}
	return d, nil
}

// Bytes returns the file as it now stands.
func (d *Document) Bytes() []byte {
	if d.emptied != nil {
		return append([]byte(d.prefix), d.emptied...)
	}
	return append([]byte(d.prefix), d.pack()...)
}

// Content returns the document as plain JSON, for reading.
func (d *Document) Content() gjson.Result {
	plain := d.root.Clone()
	plain.Standardize()
	return gjson.ParseBytes(plain.Pack())
}

// Edit returns data as change leaves it, with the blanks that change filled.
func (s Syntax) Edit(data []byte, change func(*Document) error) ([]byte, map[string]string, error) {
	d, err := s.Parse(data)
	if err != nil {
		return nil, nil, err
	}
	unchanged := d.Bytes() // for an empty file this is not data
	if err := change(d); err != nil {
		return nil, nil, err
	}
	if after := d.Bytes(); !bytes.Equal(after, unchanged) {
		return after, d.blanks, nil
	}
	return data, nil, nil
}
