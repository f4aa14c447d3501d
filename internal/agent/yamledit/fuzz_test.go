package yamledit_test

import (
	"bytes"
	"fmt"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/agent/yamledit"
)

// FuzzEdit checks that an edit which is not refused adds its value and changes no other, and that undoing it does likewise.
func FuzzEdit(f *testing.F) {
	f.Add([]byte("\ufeffx: y # mine\r\na:\r\n  l:\r\n  - one\r\n  -\r\n    two\r\n  t: |\r\n    text\r\n# end"))
	f.Add([]byte("---\na: {l: ['o''ne', \"t\\\"wo\"], m: ~}\nx: &x [1]\ny: *x\n"))
	f.Add([]byte("a:\nz: >+\n  text\n\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var before map[string]any
		d, err := yamledit.Parse(data, nil)
		if err != nil || yaml.Unmarshal(data, &before) != nil {
			return
		}
		path := []string{"a", "l"}
		d.Append(path, "added")
		added, blanks, err := d.Result()
		if err != nil {
			return
		}
		if d, err = yamledit.Parse(added, blanks); err != nil {
			t.Fatalf("%q: %v", added, err)
		}
		at := -1
		for i, item := range d.At(path...).Items() {
			if item.Text() == "added" {
				at = i
			}
		}
		var during, after map[string]any
		if err := yaml.Unmarshal(added, &during); err != nil || at < 0 {
			t.Fatalf("the edit gave %q, %v", added, err)
		}
		d.RemoveItem(path, at)
		undone, _, err := d.Result()
		if err != nil || yaml.Unmarshal(undone, &after) != nil || fmt.Sprint(after) != fmt.Sprint(before) {
			t.Errorf("%q was undone to %q, %v", added, undone, err)
		}
		// A block of text that ends the file without a line break has to gain one.
		delete(before, "a")
		if delete(during, "a"); fmt.Sprint(during) != fmt.Sprint(before) && bytes.HasSuffix(data, []byte("\n")) {
			t.Errorf("the edit changed another value: %q", added)
		}
	})
}
