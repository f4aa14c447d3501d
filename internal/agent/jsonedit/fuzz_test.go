package jsonedit_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/baton/baton/internal/agent/jsonedit"
)

// FuzzEdit checks that a file is read as encoding/json reads it, and that an edit changes nothing else and can be undone.
func FuzzEdit(f *testing.F) {
	f.Add([]byte("\ufeff{\r\n\t// mine\r\n\t\"a\": {\"b\": [1, /* two */ 2,]},\r\n}"), false)
	f.Add([]byte(`{"a":{},"n":1.50e3,"s":"\u00e9\/"}`), false)
	f.Add([]byte("{a: {'b': []}, n: +0x1F, s: 'it\\'s \\\n long', i: -Infinity}"), true)
	f.Fuzz(func(t *testing.T, data []byte, loose bool) {
		syntax, path := map[bool]jsonedit.Syntax{true: jsonedit.JSON5}[loose], []string{"a", "added"}
		values := func(data []byte) (v map[string]any) {
			d, err := syntax.Parse(data)
			if err != nil || !json.Valid([]byte(d.Content().Raw)) {
				t.Fatalf("%q: %v", data, err)
			}
			_ = json.Unmarshal([]byte(d.Content().Raw), &v) // a number may be too large
			return v
		}
		var plain map[string]any
		if json.Unmarshal(data, &plain) == nil && plain != nil && len(data) < 100 && !reflect.DeepEqual(values(data), plain) {
			t.Errorf("read as %v, want %v", values(data), plain)
		}
		added, blanks, err := syntax.Edit(data, func(d *jsonedit.Document) error { return d.Add(path, "x") })
		if err != nil || bytes.Equal(added, data) {
			return
		}
		if a, _ := values(added)["a"].(map[string]any); a["added"] != "x" {
			t.Fatalf("the edit gave %q", added)
		}
		undone, _, err := syntax.Edit(added, func(d *jsonedit.Document) error { d.Prune(path, blanks); return nil })
		if err != nil || !bytes.Equal(undone, data) {
			t.Errorf("%q was undone to %q, %v", added, undone, err)
		}
	})
}
