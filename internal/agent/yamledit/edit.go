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
	before := len(d.At(path...).content())
	// Text in the right place may yet be read otherwise, as after a lone tag or the end of the first document.
	if d.write(path, kind, entry); d.err == nil && len(d.At(path...).content()) <= before {
		d.err = errors.New("line 1: it is laid out in a way that baton cannot add to")
	}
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
		d.splice(end, end, d.block(strings.Repeat(" ", into.Column-1), missing, kind, entry))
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
	emptied := first == from.Content[0] && last == from.Content[len(from.Content)-1]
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
	if !emptied || len(path) == 0 || d.err != nil {
		return
	}
	if blank, wasThere := d.blanks[blankKey(path)]; !wasThere {
		d.Remove(path)
	} else if key, _ := d.keyAt(path); !isFlow(from) {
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
