// Package jsonedit changes a JSON settings file as its owner would: comments,
// order, indentation, line endings and a byte order mark all stay, and removing
// what was appended gives back the same bytes.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const byteOrderMark = "\ufeff"

// Document is a settings file.
type Document struct {
	root            hujson.Value
	prefix          string
	indent, newline string
}

// Parse reads a JSON object, which may have comments and trailing commas. An
// empty file counts as an empty object.
func Parse(data []byte) (*Document, error) {
	d := &Document{indent: "  ", newline: "\n"}
	if rest, ok := bytes.CutPrefix(data, []byte(byteOrderMark)); ok {
		d.prefix, data = byteOrderMark, rest
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}\n")
	}
	var err error
	if d.root, err = hujson.Parse(data); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("line 1: the settings are not a JSON object")
	}
	if bytes.Contains(data, []byte("\r\n")) {
		d.newline = "\r\n"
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
func (d *Document) Bytes() []byte { return append([]byte(d.prefix), d.root.Pack()...) }

// Standard returns the content as plain JSON, for reading.
func (d *Document) Standard() []byte {
	plain := d.root.Clone()
	plain.Standardize()
	return plain.Pack()
}

// Append adds value to the list at path, creating the list and the objects
// above it as needed.
func (d *Document) Append(path []string, value any) error {
	at := &d.root
	for depth, name := range path {
		object, ok := at.Value.(*hujson.Object)
		if !ok {
			return fmt.Errorf("%q is not an object", strings.Join(path[:depth], "."))
		}
		i := memberIndex(object, name)
		if i < 0 {
			i = len(object.Members)
			d.addMember(object, name, depth, depth == len(path)-1)
		}
		at = &object.Members[i].Value
	}
	list, ok := at.Value.(*hujson.Array)
	if !ok {
		return fmt.Errorf("%q is not a list", strings.Join(path, "."))
	}
	element, err := d.encode(value, len(path)+1)
	if err != nil {
		return err
	}
	element.BeforeExtra = d.makeRoom(&list.AfterExtra, len(path))
	if n := len(list.Elements); n > 0 {
		element.AfterExtra = trailingComma(list.Elements[n-1])
	}
	list.Elements = append(list.Elements, element)
	return nil
}

// Set replaces the value at path, which must exist. A step into a list is its index.
func (d *Document) Set(path []string, value any) error {
	at := d.find(path)
	replacement, err := d.encode(value, len(path))
	if err == nil {
		at.Value = replacement.Value
	}
	return err
}

// Remove deletes the value at path, which must exist.
func (d *Document) Remove(path []string) {
	target := d.find(path)
	switch parent := d.find(path[:len(path)-1]).Value.(type) {
	case *hujson.Object:
		i := memberIndex(parent, path[len(path)-1])
		next := &parent.AfterExtra
		if i+1 < len(parent.Members) {
			next = &parent.Members[i+1].Name.BeforeExtra
		}
		closeUp(parent.Members[i].Name.BeforeExtra, next, len(parent.Members) == 1)
		parent.Members = slices.Delete(parent.Members, i, i+1)
	case *hujson.Array:
		for i := range parent.Elements {
			if &parent.Elements[i] != target {
				continue
			}
			next := &parent.AfterExtra
			if i+1 < len(parent.Elements) {
				next = &parent.Elements[i+1].BeforeExtra
			}
			closeUp(target.BeforeExtra, next, len(parent.Elements) == 1)
			parent.Elements = slices.Delete(parent.Elements, i, i+1)
			return
		}
	}
}

func (d *Document) find(path []string) *hujson.Value {
	if len(path) == 0 {
		return &d.root
	}
	return d.root.Find("/" + strings.Join(path, "/"))
}

func memberIndex(object *hujson.Object, name string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool {
		literal, ok := m.Name.Value.(hujson.Literal)
		return ok && literal.String() == name
	})
}

func (d *Document) addMember(object *hujson.Object, name string, depth int, isList bool) {
	member := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(name), BeforeExtra: d.makeRoom(&object.AfterExtra, depth)},
		Value: hujson.Value{Value: &hujson.Object{}},
	}
	if isList {
		member.Value.Value = &hujson.Array{}
	}
	if d.newline != "" {
		member.Value.BeforeExtra = hujson.Extra(" ")
	}
	if n := len(object.Members); n > 0 {
		member.Value.AfterExtra = trailingComma(object.Members[n-1].Value)
	}
	object.Members = append(object.Members, member)
}

func (d *Document) encode(value any, depth int) (hujson.Value, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	if err := encoder.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(d.newline)))
}
