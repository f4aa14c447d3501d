package notes

import (
	"strings"
	"testing"

	"github.com/baton/baton/session"
)

// FuzzPage checks that whatever a person has made of notes.md is saved as it was read, and keeps its lines when one is added.
func FuzzPage(f *testing.F) {
	f.Add(blankPage().bytes())
	f.Add([]byte("\ufeff# Mine\r\n## " + string(sections[0]) + "\r\n* one\r\n  two\r\n```\r\n## not a heading\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := parsePage(data, sections)
		if err != nil {
			return
		}
		p.revision = 7
		before := p.text()
		if again, err := parsePage(p.bytes(), sections); err != nil || again.text() != before || again.revision != 7 {
			t.Errorf("%q was saved as %q", before, p.bytes())
		}
		item := session.Item{ID: idOf(sections[0], "added"), Section: sections[0], Text: "added"}
		p.add([]session.Item{item})
		rest := p.text()
		for line := range strings.Lines(before) {
			var kept bool
			if _, rest, kept = strings.Cut(rest, line); !kept {
				t.Fatalf("%q is gone from %q", line, p.text())
			}
		}
		if again, _ := parsePage(p.bytes(), sections); again.find(item) < 0 {
			t.Errorf("the item is not found in %q", p.bytes())
		}
	})
}
