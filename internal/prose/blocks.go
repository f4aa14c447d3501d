package prose

import (
	"strconv"
	"strings"
)

type blockKind int

const (
	paragraph blockKind = iota
	heading
	listItem
	code
	other // a table, a quotation or a rule
)

// block is one line of Markdown, or a wrapped paragraph, or a fenced listing.
type block struct {
	kind blockKind
	text string
	// depth is a heading's level, or the indent of anything else.
	depth int
	// marker is the number or letter of a list item.
	marker string
	// label is the bold text that the block opens with.
	label string
	// unticked is set for a list item with an empty box.
	unticked bool
}

// boldHeading is the level of a line that is all in bold.
const boldHeading = 7

func splitBlocks(markdown string) []block {
	var blocks []block
	fenced, joinable := false, false
	for line := range strings.Lines(markdown) {
		text := strings.TrimSpace(line)
		last := len(blocks) - 1
		switch {
		case strings.HasPrefix(text, "```") && strings.Count(text, "```") == 1:
			if fenced = !fenced; fenced {
				blocks = append(blocks, block{kind: code})
			}
			joinable = false
		case fenced:
			if len(blocks[last].text) < longestSentence {
				blocks[last].text += text + "\n"
			}
		case text == "":
			joinable = false
		default:
			b := parseLine(text, len(line)-len(strings.TrimLeft(line, " \t")))
			if joinable && b.kind == paragraph && b.label == "" && isWrapped(blocks[last].text) {
				blocks[last].text += " " + b.text
			} else {
				blocks = append(blocks, b)
			}
			joinable = b.kind == paragraph || b.kind == listItem
		}
	}
	return blocks
}

// isWrapped reports whether a line broke because it was full, as in a commit message.
func isWrapped(line string) bool { return len(line) > 45 && !strings.HasSuffix(line, ":") }

func parseLine(text string, indent int) block {
	b := block{kind: paragraph, depth: indent}
	first, rest, _ := strings.Cut(text, " ")
	switch {
	case strings.Trim(first, "#") == "":
		b.kind, b.depth, text = heading, len(first), rest
	case text[0] == '|', text[0] == '>', strings.Trim(text, "-*_= ") == "":
		return block{kind: other}
	case isBullet(first):
		b.kind = listItem
		text, b.unticked = strings.CutPrefix(strings.TrimPrefix(rest, "[x] "), "[ ] ")
	}
	if marker, rest := cutMarker(text); marker != "" {
		b.marker, text = marker, rest
		if b.kind == paragraph {
			b.kind = listItem
		}
	}
	if label, after, bold := cutBold(text); bold {
		if marker, rest := cutMarker(label); marker != "" {
			b.kind, b.marker, label = listItem, marker, rest
			text = label + after
		}
		b.label = Plain(label)
		if b.kind == paragraph && strings.Trim(after, ": ") == "" && !strings.HasSuffix(label, ".") {
			b.kind, b.depth = heading, boldHeading
		}
	}
	b.text = Plain(text)
	return b
}

func cutBold(text string) (label, rest string, ok bool) {
	if !strings.HasPrefix(text, "**") {
		return "", text, false
	}
	return cutEmphasis(' ', text)
}

// cutMarker splits "2. text", "B) text" or "Option A: text".
func cutMarker(text string) (marker, rest string) {
	isOption := strings.HasPrefix(strings.TrimPrefix(text, "**"), "Option ")
	if isOption {
		text = strings.TrimPrefix(unmarked(text), "Option ")
	}
	first, rest, _ := strings.Cut(text, " ")
	marker = strings.TrimRight(first, ".):")
	if marker == first && !isOption || strings.HasSuffix(first, ":") && !isOption || rest == "" {
		return "", text
	}
	if _, err := strconv.Atoi(marker); (err == nil && len(marker) <= 2) || (len(marker) == 1 && 'A' <= marker[0] && marker[0] <= 'F') {
		return marker, strings.TrimPrefix(strings.TrimLeft(rest, " —"), "- ")
	}
	return "", text
}
