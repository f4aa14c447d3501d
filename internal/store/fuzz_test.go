package store

import (
	"bytes"
	"testing"
)

// FuzzBytes takes its input as a page to be scrubbed, and as a term on PostgreSQL.
func FuzzBytes(f *testing.F) {
	f.Add([]byte("\x0d\x00\x00\x00\x01\x00\x10\x00\x00\x10 gap  cell"))
	f.Add([]byte("\x05\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00\x00"))
	f.Add([]byte(`it's \'' "a"` + "\n\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		const header = 8
		page := bytes.Clone(data)
		if clear(gapOf(page)); !bytes.HasPrefix(page, data[:min(header, len(data))]) {
			t.Errorf("the header was scrubbed: %x", page)
		}
		if got := unquoted(lexeme(string(data))); got != string(data) {
			t.Errorf("the term became %q", got)
		}
	})
}
