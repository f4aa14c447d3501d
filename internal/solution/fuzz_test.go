package solution

import (
	"strings"
	"testing"
)

// FuzzDoc checks that adding to any doc keeps all its bytes, and that any title and body come back from a new one.
func FuzzDoc(f *testing.F) {
	f.Add("---\r\ntitle: A\r\ntags: b\r\nsymptoms: [c]\r\n---\r\n# A\r\n## Problem\r\n```\r\n## no\r\n```\r\n## References\r\n<!-- baton {\"agent\":\"a\"} -->", "Fix: the 'kiln'")
	f.Fuzz(func(t *testing.T, text, title string) {
		d := &Doc{Name: "a.md"}
		d.set(text)
		d.Prose()
		d.Add(Again, "- added")
		same := 0
		for same < len(text) && d.Text[same] == text[same] {
			same++
		}
		if !strings.HasSuffix(d.Text, text[same:]) || !strings.Contains(d.Text, "- added") {
			t.Errorf("adding gave %q", d.Text)
		}
		title = strings.Join(strings.Fields(strings.ToValidUTF8(title, "")), " ")
		if made := New(Front{Title: title, Status: Generated}, text); title != "" && made.Title != title || !made.Untouched() || !made.IsGenerated() {
			t.Errorf("made %q", made.Text)
		}
	})
}
