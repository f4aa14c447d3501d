package prose

import (
	"strconv"
	"strings"
	"unicode/utf8"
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
	case first == "-", first == "*", first == "+", first == "•":
		b.kind = listItem
		text, b.unticked = strings.CutPrefix(strings.TrimPrefix(rest, "[x] "), "[ ] ")
	}
	if marker, rest := cutMarker(text); marker != "" {
		b.marker, text = marker, rest
		if b.kind == paragraph {
			b.kind = listItem
		}
	}
	if bold, ok := strings.CutPrefix(text, "**"); ok {
		label, after, _ := strings.Cut(bold, "**")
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

// cutMarker splits "2. text", "B) text" or "Option A: text".
func cutMarker(text string) (marker, rest string) {
	named, isOption := strings.CutPrefix(strings.ReplaceAll(text, "**", ""), "Option ")
	if isOption {
		text = named
	}
	first, rest, _ := strings.Cut(text, " ")
	marker = strings.TrimRight(first, ".):")
	if marker == first && !isOption || strings.HasSuffix(first, ":") && !isOption || rest == "" {
		return "", text
	}
	if _, err := strconv.Atoi(marker); (err == nil && len(marker) <= 2) || (len(marker) == 1 && 'A' <= marker[0] && marker[0] <= 'F') {
		return marker, strings.TrimLeft(rest, " —-")
	}
	return "", text
}

// Plain returns one line of text without emphasis, link targets or pictograms.
func Plain(text string) string {
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "](")
		open := strings.LastIndex(before, "[")
		_, after, closed := strings.Cut(rest, ")")
		if !found || !closed || open < 0 {
			break
		}
		out.WriteString(before[:open] + before[open+1:])
		text = after
	}
	out.WriteString(text)
	words := strings.Fields(strings.Map(dropPictogram, strings.ReplaceAll(out.String(), "**", "")))
	for i, word := range words {
		if inner := strings.TrimRight(word, ".,;:"); len(inner) > 2 && inner[0] == '*' && inner[len(inner)-1] == '*' {
			words[i] = inner[1:len(inner)-1] + word[len(inner):]
		}
	}
	return strings.Join(words, " ")
}

// isPlain is a quick test for most of the lines that [Plain] would leave as they are.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c >= utf8.RuneSelf || c == '*' || c == ']' {
			return false
		}
	}
	return len(strings.TrimSpace(text)) == len(text) && !strings.Contains(text, "  ")
}

func dropPictogram(r rune) rune {
	if r >= 0x1F300 && r <= 0x1FAFF || r >= 0x2600 && r <= 0x27BF && r != '❯' || r == 0xFE0F {
		return -1
	}
	return r
}
