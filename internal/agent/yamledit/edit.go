package yamledit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Add puts a new key at the end of a path, and makes those before it if need be.
func (d *Document) Add(path []string, value string) {
	d.insert(path[:len(path)-1], yaml.MappingNode, path[len(path)-1]+": "+value)
}

// Append adds an item to the list at a path, which is made if need be.
func (d *Document) Append(path []string, value string) { d.insert(path, yaml.SequenceNode, value) }

// Remove takes out the key at the end of a path, and what was made to hold it.
func (d *Document) Remove(path []string) {
	if key, value := member(d.At(path[:len(path)-1]...).node, path[len(path)-1]); key != nil {
		d.remove(path[:len(path)-1], key, value)
	}
}

// RemoveItem is like [Document.Remove] for an item of a list.
func (d *Document) RemoveItem(path []string, index int) {
	if items := d.At(path...).Items(); index < len(items) {
		d.remove(path, items[index].node, items[index].node)
	}
}

func blankKey(path []string) string { return "yaml " + strings.Join(path, ".") }

// insert adds an entry to the collection at path, which is of that kind.
func (d *Document) insert(path []string, kind yaml.Kind, entry string) {
	if d.err != nil {
		return
	}
	var alone Document
	if d.err = alone.load(entry); d.err != nil {
		return
	}
	before, values := len(d.At(path...).content()), d.scalars()
	d.write(path, kind, entry)
	// Text in the right place may yet be read otherwise, as beside a lone tag or after the end of the first document.
	into := d.At(path...)
	if d.err == nil && (len(into.content()) <= before || !isWithin(alone.scalars(), into.scalars()) || !isWithin(values, d.scalars())) {
		d.err = errors.New("line 1: it is laid out in a way that baton cannot add to")
	}
}

// scalars returns the keys and values in order, but for nulls, which an edit may fill.
func (v Value) scalars() (all []string) {
	if v.Text() != "" && v.node.Tag != "!!null" {
		return []string{v.Text()}
	}
	for _, part := range v.content() {
		all = append(all, Value{part}.scalars()...)
	}
	return all
}

// isWithin reports whether all of some are in more, in their order.
func isWithin(some, more []string) bool {
	for _, text := range more {
		if len(some) > 0 && some[0] == text {
			some = some[1:]
		}
	}
	return len(some) == 0
}

func (v Value) content() []*yaml.Node {
	if v.node == nil {
		return nil
	}
	return v.node.Content
}

func (d *Document) write(path []string, kind yaml.Kind, entry string) {
	depth := len(path)
	for depth > 0 && !d.At(path[:depth]...).Exists() {
		depth--
	}
	path, missing := path[:depth], path[depth:]
	into, want := d.At(path...).node, kind
	if len(missing) > 0 {
		want = yaml.MappingNode
	}
	if into == nil {
		d.splice(len(d.text), len(d.text), d.block("", missing, kind, entry))
		return
	}
	key, inFlow := d.keyAt(path)
	isEmpty := into.Tag == "!!null" || into.Kind == want && len(into.Content) == 0
	switch start := d.offset(into); {
	case into.Anchor != "", into.Kind != want && (!isEmpty || inFlow):
		d.fail(into, strings.Join(path, ".")+" is not a plain mapping or list, which baton can add to")
	case isEmpty && !inFlow && (into.Line == key.Line && !strings.Contains(d.text[start:d.end(into)], "\n") || into.Value == "" && into.Tag == "!!null"):
		colon := d.offset(key) + strings.IndexByte(d.text[d.offset(key):], ':') + 1
		end := colon
		if into.Value != "" || isFlow(into) {
			end = d.end(into)
		}
		d.blanks[blankKey(path)] = d.text[colon:end]
		lineEnd := d.nextLine(end)
		d.splice(colon, lineEnd, d.text[end:lineEnd]+d.block(strings.Repeat(" ", key.Column+1), missing, kind, entry))
	case isFlow(into):
		if entry = flow(missing, kind, entry); isEmpty {
			d.blanks[blankKey(path)] = ""
		} else {
			entry += ", "
		}
		d.splice(start+1, start+1, entry)
	case isEmpty:
		d.fail(into, "put the value of "+strings.Join(path, ".")+" on the line of its key")
	default:
		last := into.Content[len(into.Content)-1]
		if want == yaml.MappingNode {
			last = into.Content[len(into.Content)-2]
		}
		_, end := d.lines(into, last)
		d.splice(end, end, d.block(strings.Repeat(" ", d.indentOf(into)), missing, kind, entry))
	}
}

// keyAt returns the key at the end of a path, and whether it is within brackets. The top has none, and counts as within.
func (d *Document) keyAt(path []string) (key *yaml.Node, inFlow bool) {
	if len(path) == 0 {
		return nil, true
	}
	parent := d.At(path[:len(path)-1]...).node
	key, _ = member(parent, path[len(path)-1])
	return key, isFlow(parent)
}

func (d *Document) block(indent string, keys []string, kind yaml.Kind, entry string) (text string) {
	for _, key := range keys {
		text, indent = text+indent+key+":"+d.newline, indent+"  "
	}
	if kind == yaml.SequenceNode {
		entry = "- " + entry
	}
	return text + indent + entry + d.newline
}

func flow(keys []string, kind yaml.Kind, entry string) string {
	switch {
	case len(keys) == 0:
		return entry
	case len(keys) == 1 && kind == yaml.SequenceNode:
		return keys[0] + ": [" + entry + "]"
	}
	return keys[0] + ": {" + flow(keys[1:], kind, entry) + "}"
}

// remove takes an entry out of the collection at path. It begins with first and ends with last.
func (d *Document) remove(path []string, first, last *yaml.Node) {
	if d.err != nil {
		return
	}
	from := d.At(path...).node
	emptied := len(path) > 0 && first == from.Content[0] && last == from.Content[len(from.Content)-1]
	blank, wasThere := d.blanks[blankKey(path)]
	if emptied && !wasThere {
		d.Remove(path) // in one step, since a key left with no value may not parse before what follows
		return
	}
	left := len(d.scalars()) - len(Value{last}.scalars())
	if first != last {
		left -= len(Value{first}.scalars())
	}
	if isFlow(from) {
		start, end := d.offset(first), d.end(last)
		if rest := strings.TrimLeft(d.text[end:], " \r\n"); strings.HasPrefix(rest, ",") {
			end = len(d.text) - len(strings.TrimPrefix(rest[1:], " "))
		} else {
			start = len(strings.TrimSuffix(d.text[:start], ", "))
		}
		d.splice(start, end, "")
	} else {
		start, end := d.lines(from, first)
		d.splice(start, end, "")
	}
	if len(d.scalars()) != left {
		d.fail(first, "it is laid out in a way that baton cannot take from")
	}
	if emptied && d.err == nil && !isFlow(from) {
		key, _ := d.keyAt(path)
		colon := d.offset(key) + strings.IndexByte(d.text[d.offset(key):], ':') + 1
		d.splice(colon, colon, blank)
	}
}

func (d *Document) splice(from, to int, text string) {
	if d.err == nil && d.load(d.text[:from]+text+d.text[to:]) != nil {
		d.err = fmt.Errorf("line %d: it is laid out in a way that baton cannot edit", strings.Count(d.text[:from], "\n")+1)
	}
}

func (d *Document) fail(at *yaml.Node, what string) {
	d.err = cmp.Or(d.err, fmt.Errorf("line %d: %s", at.Line, what))
}
