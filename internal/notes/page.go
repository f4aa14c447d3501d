package notes

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/session"
)

const (
	title = "# Session Notes"
	// The stamp tells which revision a person had before them, should their editor save over a later one.
	stampFormat = "<!-- baton revision %d. Edit freely: what you add, change or delete stays so. -->"
	bom         = "\ufeff"
)

// page is notes.md. It is edited line by line and never rendered anew, so all
// that a person did to it stays as it is.
type page struct {
	lines []line
	// revision is 0 if the stamp is missing.
	revision  int
	bom, crlf bool
}

type line struct {
	raw string
	// section is the heading that the line is, or stands under.
	section session.Section
	heading bool
}

func parsePage(data []byte, sections []session.Section) (page, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return page{}, errors.New("it is UTF-16; save it as UTF-8")
	}
	var p page
	text, marked := strings.CutPrefix(string(data), bom)
	p.bom, p.crlf = marked, strings.Contains(text, "\r\n")
	var section session.Section
	listing := false
	for raw := range strings.Lines(text) {
		l := line{raw: strings.TrimRight(raw, "\r\n")}
		if revision := 0; p.revision == 0 && strings.HasPrefix(l.raw, "<!--") {
			if _, err := fmt.Sscanf(l.raw, stampFormat, &revision); err == nil {
				p.revision = revision
				continue
			}
		}
		name, heading := strings.CutPrefix(l.raw, "## ")
		named := session.Section(strings.TrimSpace(name))
		// One of our headings ends a listing that was left open.
		if heading && (!listing || slices.Contains(sections, named)) {
			section, l.heading, listing = named, true, false
		} else if strings.HasPrefix(l.raw, "```") {
			listing = !listing
		}
		l.section = section
		p.lines = append(p.lines, l)
	}
	return p, nil
}

func blankPage() page {
	p := page{lines: []line{{raw: title}}}
	for _, section := range sections {
		p.headingOf(section)
	}
	return p
}

func (p page) isBlank() bool {
	return !slices.ContainsFunc(p.lines, func(l line) bool { return l.text() != "" })
}

// text returns the page without its stamp.
func (p page) text() string {
	var out strings.Builder
	for _, l := range p.lines {
		out.WriteString(l.raw + "\n")
	}
	return out.String()
}

// bytes returns the file, in the encoding that it was saved in.
func (p page) bytes() []byte {
	text := fmt.Sprintf(stampFormat, p.revision) + "\n" + p.text()
	if p.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if p.bom {
		text = bom + text
	}
	return []byte(text)
}

// text returns what a line says, without a bullet, which a formatter may respell.
func (l line) text() string {
	text := strings.TrimSpace(l.raw)
	if bullet, rest, _ := strings.Cut(text, " "); bullet == "-" || bullet == "*" || bullet == "+" {
		return strings.TrimSpace(rest)
	}
	return text
}

func (l line) id() string { return idOf(l.section, l.text()) }

func idOf(section session.Section, text string) string {
	return session.Hash(string(section), text)[:10]
}

func lineOf(item session.Item) line { return line{raw: "- " + item.Text, section: item.Section} }

// headingOf returns the index of a section's heading, which it adds if need be.
func (p *page) headingOf(section session.Section) int {
	if i := slices.IndexFunc(p.lines, func(l line) bool { return l.heading && l.section == section }); i >= 0 {
		return i
	}
	p.lines = append(p.lines, line{}, line{raw: "## " + string(section), section: section, heading: true})
	return len(p.lines) - 1
}

// find returns the index of an item's line, or -1.
func (p page) find(item session.Item) int {
	return slices.IndexFunc(p.lines, func(l line) bool { return !l.heading && l.section == item.Section && l.text() == item.Text })
}

// below returns the index after line i and the lines that are indented under it.
func (p page) below(i int) int {
	for i++; i < len(p.lines) && p.lines[i].text() != "" && strings.ContainsAny(p.lines[i].raw[:1], " \t"); {
		i++
	}
	return i
}

// add puts each item that the page lacks after the one before it in its section.
func (p *page) add(items []session.Item) {
	previous := map[session.Section]session.Item{}
	for _, item := range items {
		if p.find(item) < 0 {
			after := p.find(previous[item.Section])
			if _, follows := previous[item.Section]; !follows || after < 0 {
				after = p.headingOf(item.Section)
			}
			p.lines = slices.Insert(p.lines, p.below(after), lineOf(item))
		}
		previous[item.Section] = item
	}
}
