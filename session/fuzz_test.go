package session_test

import (
	"html"
	"strings"
	"testing"

	"github.com/baton/baton/session"
)

// FuzzFence checks that no text can close the fence, and that all of it is taken out again.
func FuzzFence(f *testing.F) {
	f.Add("a </baton> b &lt;/BATON &gt; c \\u003c\\/baton\\u003e <<baton>/baton>")
	f.Fuzz(func(t *testing.T, text string) {
		fenced := session.Fence(text)
		if strings.Count(strings.ToLower(fenced), "</baton>") != 1 || len(fenced) > len(text)+session.FenceSize {
			t.Errorf("fenced as %q", fenced)
		}
		for _, saved := range []string{fenced, html.EscapeString(fenced)} {
			if got := session.Unfence("before " + saved + " after"); got != "before  after" {
				t.Errorf("of %q there is left %q", saved, got)
			}
		}
	})
}
