package why

import (
	"cmp"
	"context"
	"slices"

	"github.com/baton/baton/internal/digest"
)

// origin tells the edits that led to a version of a file from those of attempts that were dropped.
type origin struct {
	// commit has the version. It is zero for what is not committed yet.
	commit commit
	lines  lineCounts
	// became has the sessions' commits that are known to have become commit.
	became []candidate
	// shares keeps each edit's share of lines in the version, since every line asks for it.
	shares map[*written]float64
	// ancestry returns the nearest ancestors of a commit, or false if git does not know it.
	ancestry func(hash string) (commit, bool)
}

func (q *inquiry) originOf(ctx context.Context, c commit, lines lineCounts, became []candidate) origin {
	return origin{commit: c, lines: lines, became: became, shares: map[*written]float64{}, ancestry: func(hash string) (commit, bool) {
		ancestors, asked := q.ancestors[hash]
		if !asked {
			ancestors = q.repo.ancestorsOf(ctx, hash)
			q.ancestors[hash] = ancestors
		}
		return ancestors, ancestors.Hash != ""
	}}
}

// buildsOn reports whether an edit was made to a file that had an earlier one in it, as far as can be told.
func (o origin) buildsOn(e, earlier *written) bool {
	switch first, second := earlier.Commit, e.Commit; {
	case first == nil:
	case first == second:
		return true
	case o.commit.Hash == "" && second == nil:
		// Had the earlier commit been kept, the line would be committed.
		return false
	case second != nil && len(second.Hashes) > 0:
		if ancestors, known := o.ancestry(second.Hashes[len(second.Hashes)-1]); known {
			return ancestors.isNamedBy(first) || slices.Contains(ancestors.subjects, first.Subject)
		}
	}
	one, other := branchOf(earlier.Edit), branchOf(e.Edit)
	return one == other || one == "" || other == ""
}

func branchOf(e *digest.Edit) string {
	if e.Commit != nil {
		return cmp.Or(e.Commit.Branch, e.Call.Branch)
	}
	return e.Call.Branch
}

// fit ranks rival edits. What the commits say comes first, and then the share of its new lines that the version has.
func (o origin) fit(e *written) float64 {
	const wentIn, cameBefore = 2, -1
	if e.Commit != nil && o.commit.Hash != "" {
		if slices.ContainsFunc(o.became, func(made candidate) bool { return made.Commit == e.Commit }) {
			return wentIn
		}
		if ancestors, _ := o.ancestry(o.commit.Hash); ancestors.isNamedBy(e.Commit) {
			return cameBefore
		}
	}
	if share, ok := o.shares[e]; ok {
		return share
	}
	kept, added := 1.0, 1.0
	for key := range e.after {
		if e.adds(key) && isTelling(key) {
			added++
			kept += float64(min(1, o.lines[key]))
		}
	}
	o.shares[e] = kept / added
	return o.shares[e]
}

// authorOf returns the edit that did something to a line, and whether that has
// not been undone since. Writing a file anew takes no credit from an edit that it builds on.
func (o origin) authorOf(edits []*written, does, undoes func(*written) bool) (author *written, stands bool) {
	for _, e := range edits {
		switch {
		case !does(e):
			stands = stands && (!undoes(e) || !o.buildsOn(e, author))
		case !stands:
			author, stands = e, true
		case o.buildsOn(e, author):
			if !e.whole {
				author = e
			}
		case o.fit(e) >= o.fit(author):
			author = e
		}
	}
	return author, stands
}

// writerOf returns the edit that brought in a line, or nil.
func (o origin) writerOf(key string, edits []*written) *written {
	writer, _ := o.authorOf(edits, func(e *written) bool { return e.adds(key) }, func(e *written) bool { return e.drops(key) })
	if writer == nil {
		writer, _ = o.authorOf(edits, func(e *written) bool { return e.patches(key) }, func(*written) bool { return false })
	}
	return writer
}

// removerOf returns the edit that took out a line, or nil. A file written anew may never have had it.
func (o origin) removerOf(key string, edits []*written) *written {
	first := slices.IndexFunc(edits, func(e *written) bool { return e.removes(key) })
	if first < 0 {
		return nil
	}
	remover, stands := o.authorOf(edits[first:], func(e *written) bool { return e.drops(key) }, func(e *written) bool { return e.adds(key) })
	if !stands || !remover.removes(key) {
		return nil
	}
	return remover
}
