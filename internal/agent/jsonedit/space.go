package jsonedit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// makeRoom returns what goes before a new last entry of a container at depth.
// Comments that stood before the closing bracket stay with the entry before.
func (d *Document) makeRoom(beforeClose *hujson.Extra, depth int) hujson.Extra {
	comments := bytes.TrimRight(*beforeClose, " \t\r\n")
	space := (*beforeClose)[len(comments):]
	newline := d.newline
	if len(comments) > 0 && newline == "" {
		newline = "\n"
	}
	*beforeClose = space
	if len(space) == 0 && d.newline != "" {
		*beforeClose = hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
	}
	return slices.Concat(comments, []byte(newline+strings.Repeat(d.indent, depth+1)))
}

// closeUp hands the comments before a removed entry to what follows it.
func closeUp(before hujson.Extra, next *hujson.Extra, wasOnly bool) {
	comments := bytes.TrimRight(before, " \t\r\n")
	switch {
	case len(comments) > 0 && !bytes.Contains(*next, []byte("\n")):
		*next = slices.Concat(before, *next) // a line comment needs its newline
	case len(comments) > 0:
		*next = slices.Concat(comments, *next)
	case wasOnly && len(bytes.TrimSpace(*next)) == 0:
		*next = nil
	}
}

// trailingComma returns the marker that gives a last entry a comma, if the
// entry that was last had one.
func trailingComma(last hujson.Value) hujson.Extra {
	if last.AfterExtra == nil {
		return nil
	}
	return hujson.Extra{}
}
