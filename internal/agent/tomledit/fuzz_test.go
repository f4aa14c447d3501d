package tomledit_test

import (
	"fmt"
	"testing"

	"github.com/baton/baton/internal/agent/tomledit"
)

// FuzzEdit checks that putting a key, and adding a table and removing it, change no other value.
func FuzzEdit(f *testing.F) {
	f.Add([]byte("\ufeffx = 'y' # mine\r\n[a] # too\r\nk = 1\r\n[[b]]\r\nl = [\r\n1,\r\n]"))
	f.Add([]byte("a = { k = \"\"\"\n[a]\"\"\", c = {} }\n"))
	f.Add([]byte("a.\"j\".x = 1\n[z]\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		// read returns the value of a.k, and all the others as text, since NaN equals nothing.
		read := func(data []byte) (k any, others string) {
			values := map[string]any{}
			if err := tomledit.Decode(data, &values); err != nil {
				t.Fatalf("%q: %v", data, err)
			}
			if a, ok := values["a"].(map[string]any); ok {
				k = a["k"]
				if delete(a, "k"); len(a) == 0 {
					delete(values, "a")
				}
			}
			return k, fmt.Sprint(values)
		}
		pair := tomledit.Pair{Key: "k", Value: tomledit.String("new")}
		if put, err := tomledit.Put(data, "a", pair); err == nil {
			_, before := read(data)
			if k, others := read(put); k != "new" || others != before {
				t.Errorf("Put gave %q", put)
			}
		}
		path := []string{"a", "added"}
		if added, err := tomledit.AddTable(data, path, pair); err == nil {
			undone, err := tomledit.Remove(added, path)
			if err != nil {
				t.Fatalf("%q: %v", added, err)
			}
			_, before := read(data)
			if _, after := read(undone); after != before {
				t.Errorf("%q was undone to %q", added, undone)
			}
		}
	})
}
