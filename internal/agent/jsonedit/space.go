package jsonedit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// makeRoom returns what goes before a new last entry of a container at depth.
// Comments that stood before the closing bracket stay with the entry before.
func (d *Document) makeRoom(beforeClose *hujson.Extra, depth int, isEmpty bool) hujson.Extra {
	comments := commentsOf(*beforeClose)
	space := (*beforeClose)[len(comments):]
	newline := d.newline
	if len(comments) > 0 && newline == "" {
		newline = lineEnding(d.source)
	}
	*beforeClose = space
	if isEmpty && d.newline != "" {
		*beforeClose = hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
	}
	return slices.Concat(comments, []byte(newline+strings.Repeat(d.indent, depth+1)))
}

// entry points at the space and comments on either side of a member or an element.
type entry struct{ before, after *hujson.Extra }

// closeUp hands the comments around an entry that is being removed to what follows it.
func closeUp(entries []entry, i int, beforeClose *hujson.Extra) {
	gone, next := entries[i], beforeClose
	around := slices.Concat(*gone.before, *gone.after)
	switch {
	case i+1 < len(entries):
		next = entries[i+1].before
	case i > 0 && *gone.after == nil:
		// Anything left after the new last entry would give it a trailing comma.
		around, *entries[i-1].after = slices.Concat(*entries[i-1].after, around), nil
	case i > 0 && *entries[i-1].after == nil:
		*entries[i-1].after = hujson.Extra{} // the trailing comma stays
	}
	switch comments := commentsOf(around); {
	case len(comments) == 0 && len(entries) == 1 && len(commentsOf(*next)) == 0:
		*next = nil
	case closes(slices.Concat(comments, *next)) && (len(commentsOf(*next)) == 0 || closes(comments)):
		*next = slices.Concat(comments, *next)
	default:
		*next = slices.Concat(around, *next)
	}
}

func lineEnding(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func commentsOf(extra hujson.Extra) hujson.Extra { return bytes.TrimRight(extra, " \t\r\n") }

// closes reports whether extra ends outside any comment: a line comment needs its newline.
func closes(extra hujson.Extra) bool {
	_, err := hujson.Parse(slices.Concat([]byte("["), extra, []byte("]")))
	return err == nil
}

// trailingComma returns the marker that gives a last entry a comma, if the
// entry that was last had one.
func trailingComma(last hujson.Value) hujson.Extra {
	if last.AfterExtra == nil {
		return nil
	}
	return hujson.Extra{}
}
