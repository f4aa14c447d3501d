package search

import (
	"strings"
	"testing"
	"time"
)

// FuzzQuery takes its input as a query, as a REF and as the value of --since.
func FuzzQuery(f *testing.F) {
	for _, text := range []string{`why did "parse config" fail on 3rd March 2026?`, "s1@a:3-9", "s1:c2", "12h", "2026-01-31 09:30", "数据库 last week"} {
		f.Add(text)
	}
	now := time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		q := readQuery(text, now)
		for _, term := range q.terms {
			if term.Text == "" || len(q.terms) > 2*mostTerms {
				t.Errorf("the terms are %+v", q.terms)
			}
		}
		if fit := q.during.fit(now.Add(-day), now); !(fit >= 0 && fit <= 1) {
			t.Errorf("%+v fits by %v", q.during, fit)
		}
		if name, part, ok := cutRange(text); ok && (name == "" || !strings.HasPrefix(text, name+":") || part.From > part.To || max(part.From, part.Chunk) < 1) {
			t.Errorf("as a REF it is %q and %+v", name, part)
		}
		if at, err := ParseTime(text, now, false); err == nil && !strings.Contains(text, "-") && at.After(now) {
			t.Errorf("as an age it is %v", at)
		}
	})
}
