package solution

import (
	"slices"
	"strings"
)

// Section returns what stands under the first heading that starts with one of some names.
func (d *Doc) Section(names ...string) string {
	lines := strings.SplitAfter(d.Body, "\n")
	for _, name := range names {
		if start, end := sectionOf(lines, name); start >= 0 {
			return strings.TrimSpace(strings.Replace(strings.Join(lines[start+1:end], ""), Unrecorded, "", 1))
		}
	}
	return ""
}

// sectionOf returns the line of a heading, or -1, and the line after the last that has text under it.
func sectionOf(lines []string, name string) (start, end int) {
	start, fenced := -1, false
	for i, line := range lines {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		title, isHeading := strings.CutPrefix(line, "## ")
		switch isHeading = isHeading && !fenced; {
		case isHeading && start >= 0:
			return start, end
		case isHeading && strings.HasPrefix(strings.ToLower(title), strings.ToLower(name)):
			start = i
		}
		if strings.TrimSpace(line) != "" {
			end = i + 1
		}
	}
	return start, end
}

// Add puts text at the end of a section, which is made if it is missing. Every byte that was there stays.
func (d *Doc) Add(heading, text string) {
	untouched, lines := d.Untouched(), strings.SplitAfter(d.Text, "\n")
	start, at := sectionOf(lines, heading)
	switch {
	case start >= 0 && !strings.HasPrefix(text, "- "):
		text = "\n" + text
	case start < 0:
		text = "\n## " + heading + "\n\n" + text
		order := []string{Again, Related, References}
		for _, later := range slices.Backward(order[slices.Index(order, heading)+1:]) {
			if next, _ := sectionOf(lines, later); next > 0 {
				at = next - 1
			}
		}
		if at < len(lines) && strings.TrimSpace(lines[at]) != "" {
			at++
		}
	}
	before := strings.Join(lines[:at], "")
	if text += "\n"; !strings.HasSuffix(before, "\n") {
		text = "\n" + text
	}
	if strings.Contains(d.Text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if d.set(before + text + strings.Join(lines[at:], "")); untouched {
		d.seal()
	}
}
