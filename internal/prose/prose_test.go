package prose_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/baton/baton/internal/prose"
)

var readings = map[string]struct {
	markdown string
	want     []string
}{
	"stops inside code and asides": {"Call `a. B` (e.g. at v1.2. Twice) to load the file. Does the next one work?", []string{"Call `a. B` (e.g. at v1.2. Twice) to load the file.", "Does the next one work?"}},
	"one that refers back":         {"The cache is dropped on every deploy of the site. That keeps it fresh.", []string{"The cache is dropped on every deploy of the site. That keeps it fresh."}},
	"short ones that stand alone":  {"Added the cache. We keep it in memory.", []string{"Added the cache.", "We keep it in memory."}},
	"a title and its sentence":     {"- **Stale cache.** Deploys leave old pages behind.", []string{"Stale cache. Deploys leave old pages behind."}},
	"a subject and its sentence":   {"Schema migrated. Rows now have an owner.", []string{"Schema migrated. Rows now have an owner."}},
	"markup":                       {"✅ See **[cart.py](/shop/cart.py:3)** for the *new* total", []string{"See cart.py for the new total."}},
	"listings and tables":          {"Totals are right.\n\n```\nsecret()\nmore()\n```\n| a | b |\n> quoted", []string{"Totals are right."}},
	"a short list":                 {"The total now covers three things:\n- tax\n- fees\n- codes", []string{"The total now covers three things: tax; fees; codes."}},
	"a one-line listing":           {"The fix is to start it with:\n```sh\nmake serve\n```", []string{"The fix is to start it with: `make serve`."}},
	"a wrapped paragraph":          {"Round the total once at the end, since rounding each\nline drifts by a cent.", []string{"Round the total once at the end, since rounding each line drifts by a cent."}},
	"a clause cut by a listing":    {"Moved rounding into one helper, replacing the old\n```go\na()\nb()\n```\nin both callers. Totals are the same.", []string{"Moved rounding into one helper.", "Totals are the same."}},
	"a sentence cut by a listing":  {"The helper takes over from our own\n```go\na()\nb()\n```", nil},
	"one that a listing ends":      {"Start the shop with\n```sh\nmake serve\n```", []string{"Start the shop with `make serve`."}},
	"an adjective before a colon":  {"The helper replaces the repeated:\n```go\na()\nb()\n```", nil},
	"an entry above a listing":     {"- Totals are rounded once\n```go\na()\nb()\n```", []string{"Totals are rounded once."}},
	"a lead-in to nothing":         {"Here is what I found:", nil},
}

func TestReadGivesWholeSentences(t *testing.T) {
	for name, test := range readings {
		var got []string
		for _, s := range prose.Read(test.markdown) {
			if !s.Broken {
				got = append(got, s.Text)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestASentenceKnowsWhereItStood(t *testing.T) {
	s := prose.Read("# Review\n## Fixed\nAll of it.\n## Open\n2. **Tax** is not rounded")[1]
	if !slices.Equal(s.Under, []string{"Review", "Open"}) || s.Marker != "2" || s.Label != "Tax" || !s.Listed {
		t.Errorf("got %+v", s)
	}
}

func TestCuesAreWholeWordsOutsideCode(t *testing.T) {
	words := prose.Words("I didn’t retry `because` it works")
	for cue, want := range map[string]bool{"didn't retry": true, "works": true, "try": false, "because": false} {
		if words.HasAny(cue) != want {
			t.Errorf("%q found: %v", cue, !want)
		}
	}
}

func TestTermsSeeThroughEndingsAndIdentifiers(t *testing.T) {
	terms := prose.TermsOf("parseConfig retries")
	if !terms.Alike(prose.TermsOf("Retry when parsing the config")) || terms.Alike(prose.TermsOf("Retry the upload")) {
		t.Errorf("terms are %q", terms)
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range readings {
		f.Add(test.markdown)
	}
	f.Add(strings.Repeat("很长的句子 (aside) ", 40))
	f.Fuzz(func(t *testing.T, text string) {
		const limit = 40
		parts := []string{prose.Clip(text, limit), prose.ClipMiddle(text, limit), prose.Head(text, limit), prose.Tail(text, limit)}
		if i := slices.IndexFunc(parts, func(part string) bool { return len(part) > limit }); i >= 0 {
			t.Errorf("%q is too long", parts[i])
		}
		for _, s := range prose.Read(text) {
			if parts = append(parts, s.Text, prose.Capital(s.Text), prose.Lower(s.Text)); strings.Contains(s.Text, "\n") {
				t.Errorf("%q is not one line", s.Text)
			}
		}
		if utf8.ValidString(text) && !utf8.ValidString(strings.Join(parts, " ")) {
			t.Errorf("a character was cut in %q", parts)
		}
	})
}
