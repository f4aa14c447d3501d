package tomledit

import "strings"

// appendLines adds lines after an empty one. The file goes on ending as it did,
// with a line break or without.
func appendLines(text string, lines []string) string {
	newline := endingOf(text)
	if text == "" {
		return strings.Join(lines, newline) + newline
	}
	body := trimBreak(text)
	return body + newline + newline + strings.Join(lines, newline) + text[len(body):]
}

// cutLine removes the lines of an entry, and the empty line before a header.
func cutLine(text string, e entry) string {
	start := strings.LastIndex(text[:e.start], "\n") + 1
	before, after := trimBreak(text[:start]), text[lineEnd(text, e.end):]
	if start == 0 {
		_, after, _ = strings.Cut(after, "\n")
	}
	if e.isHeader {
		before = trimBreak(before)
	}
	return before + after
}

// cutMember removes a member of an inline table, with the comma after it or else the one before.
func cutMember(text string, e entry) string {
	if comma := skipSpace(text, e.end); text[comma] == ',' {
		return text[:e.start] + text[e.end:comma] + text[comma+1:]
	}
	if e.previous == 0 {
		return text[:e.start] + text[e.end:]
	}
	comma := skipSpace(text, e.previous)
	return text[:comma] + strings.TrimRight(text[comma+1:e.start], " \t") + text[e.end:]
}

// lineEnd returns where the next line break begins.
func lineEnd(text string, at int) int {
	if i := strings.IndexAny(text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(text)
}

// endingOf returns the kind of line break that text had last.
func endingOf(text string) string {
	if last := strings.LastIndex(text, "\n"); strings.HasSuffix(text[:last+1], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func trimBreak(text string) string {
	if body, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(body, "\r")
	}
	return text
}
