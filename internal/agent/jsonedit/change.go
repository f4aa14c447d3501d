package jsonedit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// Add puts value at path unless there is one, creating the objects above it as needed.
func (d *Document) Add(path []string, value any) error {
	encoded, err := d.encode(value, len(path))
	if err == nil {
		_, _, err = d.reach(path, encoded.Value)
	}
	return err
}

// Append adds value to the list at path, creating the list and the objects
// above it as needed.
func (d *Document) Append(path []string, value any) error {
	at, made, err := d.reach(path, &hujson.Array{})
	if err != nil {
		return err
	}
	list, ok := at.Value.(*hujson.Array)
	if !ok {
		return d.errorAt(at, "%q is not a list", strings.Join(path, "."))
	}
	if len(list.Elements) == 0 && !made {
		d.noteBlank(path, list.AfterExtra)
	}
	element, err := d.encode(value, len(path)+1)
	if err != nil {
		return err
	}
	element.BeforeExtra = d.makeRoom(&list.AfterExtra, len(path), len(list.Elements) == 0)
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
	last := path[len(path)-1]
	switch parent := d.find(path[:len(path)-1]).Value.(type) {
	case *hujson.Object:
		var entries []entry
		for i := range parent.Members {
			entries = append(entries, entry{&parent.Members[i].Name.BeforeExtra, &parent.Members[i].Value.AfterExtra})
		}
		i := memberIndex(parent.Members, last)
		closeUp(entries, i, &parent.AfterExtra)
		parent.Members = slices.Delete(parent.Members, i, i+1)
	case *hujson.Array:
		var entries []entry
		for i := range parent.Elements {
			entries = append(entries, entry{&parent.Elements[i].BeforeExtra, &parent.Elements[i].AfterExtra})
		}
		i, _ := strconv.Atoi(last) // the path exists
		closeUp(entries, i, &parent.AfterExtra)
		parent.Elements = slices.Delete(parent.Elements, i, i+1)
	}
}

// Prune is like [Document.Remove], but also deletes the objects above path that were made
// for it and hold nothing else, and restores blanks.
func (d *Document) Prune(path []string, blanks map[string]string) {
	for ; len(path) > 1; path = path[:len(path)-1] {
		above := path[:len(path)-1]
		object, ok := d.find(above).Value.(*hujson.Object)
		if _, wasThere := blanks[Pointer(above)]; wasThere || !ok || len(object.Members) > 1 {
			break
		}
	}
	d.Remove(path)
	d.Restore(blanks)
}

// reach returns the value at path. What is missing is made: objects on the way,
// and empty at the end.
func (d *Document) reach(path []string, empty hujson.ValueTrimmed) (at *hujson.Value, made bool, err error) {
	at = &d.root
	for depth, name := range path {
		object, ok := at.Value.(*hujson.Object)
		if !ok {
			return nil, false, d.errorAt(at, "%q is not an object", strings.Join(path[:depth], "."))
		}
		i := memberIndex(object.Members, name)
		if i < 0 {
			if len(object.Members) == 0 && !made {
				d.noteBlank(path[:depth], object.AfterExtra)
			}
			i, made = len(object.Members), true
			d.addMember(object, name, depth)
		} else if again := memberIndex(object.Members[i+1:], name); again >= 0 {
			// Programs differ on which of the two counts.
			return nil, false, d.errorAt(&object.Members[i+1+again].Name, "%q is given twice", name)
		}
		at = &object.Members[i].Value
	}
	if made {
		at.Value = empty
	}
	return at, made, nil
}

func (d *Document) find(path []string) *hujson.Value {
	return d.root.Find(Pointer(path))
}

func (d *Document) errorAt(at *hujson.Value, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", 1+bytes.Count(d.source[:at.StartOffset], []byte("\n")), fmt.Sprintf(format, args...))
}

func memberIndex(members []hujson.ObjectMember, name string) int {
	return slices.IndexFunc(members, func(m hujson.ObjectMember) bool {
		literal, ok := m.Name.Value.(hujson.Literal)
		return ok && literal.String() == name
	})
}

func (d *Document) addMember(object *hujson.Object, name string, depth int) {
	member := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(name), BeforeExtra: d.makeRoom(&object.AfterExtra, depth, len(object.Members) == 0)},
		Value: hujson.Value{Value: &hujson.Object{}},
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
