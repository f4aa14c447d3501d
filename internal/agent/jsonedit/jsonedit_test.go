package jsonedit_test

import (
	"testing"

	"github.com/baton/baton/internal/agent/jsonedit"
)

func TestRemovingAnEntryKeepsCommentsAndAddsNoComma(t *testing.T) {
	for before, want := range map[string]string{
		`{"a":1 ,"x":2}`:                     `{"a":1}`,
		`{"a":1,"x":2,}`:                     `{"a":1,}`,
		`{"a":1 /* a */,"x":2}`:              `{"a":1 /* a */}`,
		`{"x":2 /* x */,"a":1}`:              `{ /* x */"a":1}`,
		"{\"a\":1, // a\n\"x\":2}":           "{\"a\":1 // a\n}",
		"{\n // a\n \"x\":2,\n \"a\":1\n}":   "{\n // a\n \"a\":1\n}",
		"{\"a\":1, // a\n\"x\":2 /* x */\n}": "{\"a\":1 // a\n /* x */\n}",
	} {
		doc, err := jsonedit.Commented.Parse([]byte(before))
		if err != nil {
			t.Fatal(err)
		}
		if doc.Remove([]string{"x"}); string(doc.Bytes()) != want {
			t.Errorf("%q: got %q, want %q", before, doc.Bytes(), want)
		}
	}
}
