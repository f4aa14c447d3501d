// Package redact takes secrets and private passages out of text before it is
// stored. Call [Text] on every string that comes from a transcript.
//
// A secret is known by its shape (a provider's prefix, a key block) or by its
// place (after "password=", in a URL or a header). Randomness alone never
// counts: transcripts are full of hashes and ids that people search for later.
//
// The text may be raw JSON, nested to any depth, so the matchers read through
// backslash escapes and leave the quotes around a value standing.
//
// The package does no work at start-up, and its time is linear in the input:
// a matcher decides on a bounded stretch of text, and reads further only to
// find the end of what it hides.
package redact

import "strings"

const (
	markerOpen    = "[redacted:"
	privateMarker = "[private]"

	// maxPasses keeps the time linear. Text with secrets takes two or three.
	maxPasses = 8
)

// Text returns s with each secret replaced by "[redacted:KIND]", and each
// <private>…</private> passage by "[private]". An opening tag that is never
// closed hides the rest of s, unless it is plainly a mention of the tag.
//
// With nothing to hide, Text returns s itself and allocates nothing. It is
// idempotent and safe for concurrent use.
func Text(s string) string {
	// A marker changes how its neighbours read, so repeat until the text settles.
	for range maxPasses {
		// Private passages go first, or a secret's value could swallow a tag.
		hidden := hideSecrets(hidePrivate(s))
		if hidden == s {
			return s
		}
		s = hidden
	}
	// Text built so that each pass uncovers more is dropped, not half redacted.
	return markerOpen + "text]"
}

// A secret is the range of the text to replace. The zero value means none.
type secret struct {
	start, end int
	kind       string
	quote      string // goes around the marker, where JSON needs one
}

func (x secret) found() bool { return x.end > x.start }

func hideSecrets(s string) string {
	secrets := anchors().scan(s)
	if len(secrets) == 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	copied := 0
	for _, x := range secrets {
		// Never strand the first half of an escape in front of the marker.
		start := max(copied, escapeAround(s, x.start))
		out.WriteString(s[copied:start])
		out.WriteString(x.quote + markerOpen + x.kind + "]" + x.quote)
		copied = x.end
	}
	out.WriteString(s[copied:])
	return out.String()
}
