package yamledit_test

import (
	"testing"

	"github.com/baton/baton/internal/agent/yamledit"
)

func TestABlockThatKeepsItsEmptyLinesIsAddedToAfterThem(t *testing.T) {
	t.Parallel()
	for _, header := range []string{"|+", ">+", "|2+", ">2+", "|+2"} {
		before := "persona: " + header + "\n  Be brief.\n\n"
		d, err := yamledit.Parse([]byte(before), nil)
		if err != nil {
			t.Fatal(err)
		}
		d.Add([]string{"model"}, "small")
		if after, _, err := d.Result(); err != nil || string(after) != before+"model: small\n" {
			t.Errorf("with %s: got %q, %v", header, after, err)
		}
	}
}
