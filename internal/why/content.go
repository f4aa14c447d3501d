package why

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
)

// written is an edit with its lines.
type written struct {
	*digest.Edit
	change
	in *history
}

// editsOf returns some edits of all the sessions, in the order they were made.
func editsOf(histories []*history, keep func(*digest.Edit) bool) (edits []*written) {
	for _, h := range slices.Backward(histories) {
		for _, e := range h.edits {
			if keep(e) {
				edits = append(edits, &written{Edit: e, change: changeOf(e), in: h})
			}
		}
	}
	slices.SortStableFunc(edits, func(a, b *written) int { return a.Time.Compare(b.Time) })
	return edits
}

// writerOf returns the last edit that brought in a line, or nil. Writing a
// file anew does not take a line from the edit that had put it there.
func writerOf(key string, edits []*written) (writer *written) {
	present := false
	for _, e := range edits {
		switch {
		case e.adds(key) && (!e.whole || !present):
			writer, present = e, true
		case e.removes(key), e.whole && !e.adds(key):
			present = false
		}
	}
	for i := len(edits) - 1; i >= 0 && writer == nil; i-- {
		if edits[i].patches(key) {
			writer = edits[i]
		}
	}
	return writer
}

// patches reports whether a change replaced a part of one line with what is now a part of this one.
func (c change) patches(key string) bool {
	if len(c.before) == 1 && len(c.after) == 1 {
		for part := range c.after {
			return isTelling(part) && strings.Contains(key, part)
		}
	}
	return false
}

// matchContent picks the edits that made a commit's change to a file.
func matchContent(f fileChange, edits []*written) {
	const plenty = 3
	credit, changed := map[*written]int{}, 0
	for key := range f.after {
		if f.before[key] == 0 && isTelling(key) {
			changed++
			credit[writerOf(key, edits)]++
		}
	}
	for key := range f.before {
		if f.after[key] > 0 || !isTelling(key) {
			continue
		}
		changed++
		for _, e := range slices.Backward(edits) {
			if e.removes(key) {
				credit[e]++
			}
			if e.removes(key) || e.adds(key) {
				break
			}
		}
	}
	for _, e := range edits {
		// One line in common may be chance, unless it is much of either side.
		if n := credit[e]; n > 0 && (n >= plenty || 2*n >= min(changed, e.sizeIn(f))) {
			e.in.pick(e.Edit, ByContent)
		}
	}
}

// sizeIn counts the telling lines that a change adds or removes, but for those that the file had anyway.
func (c change) sizeIn(f fileChange) (n int) {
	for key := range c.after {
		if c.adds(key) && isTelling(key) && f.before[key] == 0 {
			n++
		}
	}
	for key := range c.before {
		if c.removes(key) && isTelling(key) {
			n++
		}
	}
	return n
}
