package agenttest

import (
	"strings"

	"pgregory.net/rapid"
)

// JSON draws the parts of a settings file as a person or any formatter might have left it.
type JSON struct {
	t     *rapid.T
	loose bool
}

// DrawJSON begins a file.
func DrawJSON(t *rapid.T) JSON { return JSON{t, rapid.Bool().Draw(t, "comments and trailing commas")} }

// Gap draws what may stand between two tokens.
func (j JSON) Gap() string {
	gaps := []string{"", "", " ", "\n", "\n  ", "\n\n\t"}
	if j.loose {
		gaps = append(gaps, " // a note \n ", "/* a note */", "\n// one */\n/* two */\n")
	}
	return rapid.SampledFrom(gaps).Draw(j.t, "gap")
}

// Some draws an object or a list that has some of the entries.
func (j JSON) Some(brackets string, entries ...string) string {
	entries = Some(j.t, entries...)
	for i := range entries {
		entries[i] = j.Gap() + entries[i] + j.Gap()
	}
	if len(entries) == 0 || j.loose && rapid.Bool().Draw(j.t, "trailing comma") {
		entries = append(entries, j.Gap())
	}
	return brackets[:1] + strings.Join(entries, ",") + brackets[1:]
}

// File draws a whole file, which may have member among others.
func (j JSON) File(member string) string {
	return Saved(j.t, j.Gap()+j.Some("{}", `"model": "\u00e9"`, `"n": 1.50`, member)+j.Gap())
}

// Some draws some of the entries, in any order.
func Some(t *rapid.T, entries ...string) []string {
	return rapid.Permutation(entries).Draw(t, "order")[:rapid.IntRange(0, len(entries)).Draw(t, "entries")]
}

// Saved draws text as an editor on any system might save it.
func Saved(t *rapid.T, text string) string {
	text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
	return rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "BOM") + text
}
