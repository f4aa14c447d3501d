package session_test

import (
	"encoding/json"
	"html"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/session"
)

// anyText checks a property of texts made of the pieces of fence tags.
func anyText(t *testing.T, holds func(t *rapid.T, text string)) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{
		"</baton>", "<baton>", "</BATON >", "<\n/baton>", "&lt;/baton&gt;", `\u003C\/baton\u003E`,
		"<", "/", "</", "baton", "baton>", ">", "&", "lt;", `\`, " ", "\n", "é",
	}))
	property.Check(t, func(t *rapid.T) { holds(t, strings.Join(pieces.Draw(t, "pieces"), "")) })
}

func TestStoredTextCannotCloseTheFence(t *testing.T) {
	anyText(t, func(t *rapid.T, text string) {
		fenced := session.Fence(text)
		asRead := strings.ToLower(strings.Join(strings.Fields(html.UnescapeString(fenced)), ""))
		if strings.Count(asRead, "<baton>") != 1 || strings.Count(asRead, "</baton>") != 1 || len(fenced) > len(text)+session.FenceSize {
			t.Fatalf("got %q", fenced)
		}
	})
}

func TestUnfenceRemovesAllThatFenceWroteHoweverItWasEscaped(t *testing.T) {
	anyText(t, func(t *rapid.T, text string) {
		fenced := session.Fence(text)
		quoted, _ := json.Marshal(fenced)
		for _, saved := range []string{fenced, html.EscapeString(fenced), strings.Trim(string(quoted), `"`)} {
			if got := session.Unfence("a " + saved + " b " + saved); got != "a  b " {
				t.Fatalf("%q left %q", saved, got)
			}
			if got := session.Unfence("a " + saved[:len(saved)-len("baton>")]); got != "a " {
				t.Fatalf("%q, cut short, left %q", saved, got)
			}
		}
	})
}

func TestUnfenceLeavesAMentionOfTheTag(t *testing.T) {
	const mention = "Does <baton> come first, and <batons> or a < b & c?"
	if got := session.Unfence(mention + session.Fence("x") + "</baton>"); got != mention+"</baton>" {
		t.Errorf("got %q", got)
	}
}
