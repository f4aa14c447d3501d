package why

import (
	"context"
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
func matchContent(o origin, f fileChange, edits []*written) {
	const plenty = 3
	credit, changed := map[*written]int{}, 0
	for key := range f.after {
		if f.before[key] == 0 && isTelling(key) {
			changed++
			credit[o.writerOf(key, edits)]++
		}
	}
	for key := range f.before {
		if f.after[key] == 0 && isTelling(key) {
			changed++
			credit[o.removerOf(key, edits)]++
		}
	}
	for _, e := range edits {
		// One line in common may be chance, unless it is much of either side.
		if n := credit[e]; n > 0 && (n >= plenty || 2*n >= min(changed, e.sizeIn(f))) {
			e.in.pick(e.Edit, ByContent)
		}
	}
}

// matchTime picks the edits that have no lines to compare, and were made since
// the file last changed in the history of base. It reports whether there were any.
func (q *inquiry) matchTime(ctx context.Context, base string, paths []string, edits []*written) (found bool) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e *written) bool { return e.sizeIn(fileChange{}) > 0 })
	if len(edits) == 0 {
		return false
	}
	since, err := q.repo.lastChange(ctx, base, paths)
	if err != nil {
		return false
	}
	for _, e := range edits {
		spent := func(hash string) bool { return base != "" && q.repo.precedes(ctx, hash, base) }
		if !isBy(e.Time, since) && (e.Commit == nil || !slices.ContainsFunc(e.Commit.Hashes, spent)) {
			e.in.pick(e.Edit, ByTime)
			found = true
		}
	}
	return found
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
