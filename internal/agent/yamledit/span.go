package yamledit

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// offset returns where a node begins. Its column counts characters.
func (d *Document) offset(n *yaml.Node) (at int) {
	for range n.Line - 1 {
		at = d.nextLine(at)
	}
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.text[at:])
		at += size
	}
	return at
}

func (d *Document) nextLine(at int) int { return at + strings.IndexByte(d.text[at:], '\n') + 1 }

// end returns where a node ends that is a scalar, or within brackets.
func (d *Document) end(n *yaml.Node) int {
	start := d.offset(n)
	if n.Kind == yaml.ScalarNode && n.Style == 0 {
		return min(start+len(n.Value), len(d.text))
	}
	depth, quote := 0, byte(0)
	for at := start; at < len(d.text); at++ {
		switch c := d.text[at]; {
		case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(d.text[at:], "''"):
			at++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case (c == '"' || c == '\'') && (at == start || strings.IndexByte(" \n:,[{", d.text[at-1]) >= 0):
			quote = c
		case c == '#' && d.text[at-1] <= ' ':
			at = d.nextLine(at) - 1
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
		if depth == 0 && quote == 0 {
			return at + 1
		}
	}
	return len(d.text)
}

// indentOf returns how far the entries of a block collection are indented. It may itself begin at a tag or an anchor, anywhere above them.
func (d *Document) indentOf(collection *yaml.Node) int {
	if collection.Anchor == "" && !strings.HasPrefix(d.text[d.offset(collection):], "!") {
		return collection.Column - 1
	}
	line := d.text[d.offset(&yaml.Node{Line: collection.Content[0].Line}):]
	return len(line) - len(strings.TrimLeft(line, " "))
}

// lines returns the span of the entry of a block collection that begins with first.
// Comments after it are not part of it, unless they are indented below it.
func (d *Document) lines(collection, first *yaml.Node) (start, end int) {
	indent := d.indentOf(collection)
	start = d.offset(&yaml.Node{Line: first.Line})
	// An item may begin on a line below its dash.
	for line := first.Line - 1; collection.Kind == yaml.SequenceNode && line > 0 && !strings.HasPrefix(d.text[min(start+indent, len(d.text)):], "-"); line-- {
		start = d.offset(&yaml.Node{Line: line})
	}
	end = d.nextLine(start)
	for at := end; at < len(d.text); at = d.nextLine(at) {
		line := d.text[at:d.nextLine(at)]
		content := strings.TrimSpace(line)
		depth := len(line) - len(strings.TrimLeft(line, " "))
		isItem := collection.Kind == yaml.MappingNode && (content == "-" || strings.HasPrefix(content, "- "))
		switch {
		case content == "":
			// A block of text that is marked with a plus keeps the empty lines after it.
			if end == at && hasKeptBlock(d.text[start:end]) {
				end = d.nextLine(at)
			}
		case depth > indent, depth == indent && (isItem || content[0] == ']' || content[0] == '}'):
			end = d.nextLine(at)
		case content[0] != '#':
			return start, end
		}
	}
	return start, end
}

// hasKeptBlock looks for the likes of "|+" and ">2+".
func hasKeptBlock(entry string) bool {
	for before := range strings.SplitAfterSeq(entry, "+") {
		if before, cut := strings.CutSuffix(before, "+"); cut {
			if before = strings.TrimRight(before, "123456789"); strings.HasSuffix(before, "|") || strings.HasSuffix(before, ">") {
				return true
			}
		}
	}
	return false
}
