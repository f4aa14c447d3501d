package safefile

import (
	"strings"

	"github.com/baton/baton/session"
)

// Seal opens a file with a hash of the rest, by which damage shows. It is the text on either side of that hash.
type Seal struct{ Before, After string }

// On returns text under the seal.
func (s Seal) On(text string) []byte { return []byte(s.Before + session.Hash(text) + s.After + text) }

// IsOn reports whether data begins as a sealed file does. One that an older baton wrote does not.
func (s Seal) IsOn(data []byte) bool { return strings.HasPrefix(string(data), s.Before) }

// Open returns the text of a sealed file, and whether it is as it was written.
func (s Seal) Open(data []byte) (text string, sound bool) {
	_, text, _ = strings.Cut(string(data), s.After)
	return text, string(s.On(text)) == string(data)
}
