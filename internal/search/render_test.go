package search

import (
	"testing"
)

func TestADocWithoutADateIsGivenNone(t *testing.T) {
	got := Results{Hits: []Hit{{Ref: "docs/solutions/a.md", Kind: "doc", Snippet: "Cap the kiln"}}}.Text()
	if want := "docs/solutions/a.md  doc\n  Cap the kiln\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
