package why

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
)

const timeNote = "Some edits were recorded without lines to compare. They are matched by path and time alone, so they may not be the source."

func (q *inquiry) ofCommit(ctx context.Context, hash string) error {
	c, err := q.repo.show(ctx, hash)
	if err != nil {
		return err
	}
	q.Commit = c.name()
	traces := store.Traces{Hashes: c.hashes, Subjects: c.subjects}
	for _, f := range c.files {
		traces.Paths = append(traces.Paths, f.paths...)
	}
	histories, err := q.loadAll(ctx, traces)
	if err != nil {
		return err
	}
	became := q.sourcesOf(ctx, c, histories, func(e *digest.Edit) bool { return slices.Contains(traces.Paths, e.File) })
	for _, made := range became {
		made.pick()
	}
	edits := make([][]*written, len(c.files))
	for i, f := range c.files {
		edits[i] = editsOf(histories, func(e *digest.Edit) bool { return slices.Contains(f.paths, e.File) && isBy(e.Time, c.Committed) })
		matchContent(q.originOf(ctx, c, f.after, became), f, edits[i])
	}
	for i, f := range c.files {
		explained := slices.ContainsFunc(edits[i], func(e *written) bool { return e.in.picked[e.Edit] })
		if !explained && q.matchTime(ctx, c.parent(), f.paths, edits[i]) {
			q.note(timeNote)
		}
	}
	if q.tell(histories, c.Subject); len(q.Sessions) == 0 {
		q.note("No recorded session made this commit, and the history cannot tell who wrote its lines.")
	}
	return nil
}

// ofLostCommit answers for a hash that git does not know, as after a squash and a new clone.
func (q *inquiry) ofLostCommit(ctx context.Context, hash string) error {
	c := commit{Commit: project.Commit{Hash: hash}, hashes: []string{hash}}
	q.Commit = c.name()
	histories, err := q.loadAll(ctx, store.Traces{Hashes: c.hashes})
	if err != nil {
		return err
	}
	for _, made := range q.sourcesOf(ctx, c, histories, func(*digest.Edit) bool { return true }) {
		made.pick()
	}
	q.tell(histories, "")
	q.note("git does not know this commit here" + either(len(q.Sessions) == 0, ", and no recorded session made it.", "."))
	return nil
}

// name cleans the subject, which anyone may have written.
func (c commit) name() Commit { return Commit{Hash: c.Hash, Subject: ingest.Clean(c.Subject)} }

// isNamedBy reports whether a session's commit has the hash of c, or of one that c merges.
func (c commit) isNamedBy(made *digest.Commit) bool {
	return slices.ContainsFunc(made.Hashes, func(short string) bool {
		return slices.ContainsFunc(c.hashes, func(hash string) bool { return strings.HasPrefix(hash, short) || strings.HasPrefix(short, hash) })
	})
}

// candidate is a commit of a session.
type candidate struct {
	*digest.Commit
	in  *history
	how Match
	// edits are those that it took and that bear on the question.
	edits []*digest.Edit
}

func (made candidate) pick() {
	made.in.match = cmp.Or(made.in.match, made.how)
	if !slices.Contains(made.in.made, made.Commit) {
		made.in.made = append(made.in.made, made.Commit)
	}
	for _, e := range made.edits {
		made.in.pick(e, made.how)
	}
}

// sourcesOf returns the sessions' commits that became c, the surest first.
func (q *inquiry) sourcesOf(ctx context.Context, c commit, histories []*history, relevant func(*digest.Edit) bool) []candidate {
	var byHash []candidate
	bySubject := map[string]candidate{}
	for _, h := range histories {
		for _, made := range h.commits {
			if !c.isNamedBy(made) && !slices.Contains(c.subjects, made.Subject) {
				continue
			}
			taken := slices.DeleteFunc(slices.Clone(h.edits), func(e *digest.Edit) bool { return e.Commit != made || !relevant(e) })
			this := candidate{made, h, BySubject, taken}
			if c.isNamedBy(made) {
				this.how = ByHash
				byHash = append(byHash, this)
				continue
			}
			if !isBy(made.Time, c.Committed) {
				continue
			}
			// Subjects such as "Fix lint" recur. The commit must have changed the same files,
			// and must not be in the history in its own right.
			elsewhere := len(taken) == 0 && slices.ContainsFunc(h.edits, func(e *digest.Edit) bool { return e.Commit == made })
			if elsewhere || slices.ContainsFunc(made.Hashes, func(hash string) bool { return q.repo.precedes(ctx, hash, c.Hash) }) {
				continue
			}
			// A rebase and an amend keep the author's date.
			if rival, ok := bySubject[made.Subject]; !ok || made.Time.Sub(c.Authored).Abs() < rival.Time.Sub(c.Authored).Abs() {
				bySubject[made.Subject] = this
			}
		}
	}
	for _, made := range byHash {
		delete(bySubject, made.Subject)
	}
	return append(byHash, slices.SortedFunc(maps.Values(bySubject), func(a, b candidate) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Subject, b.Subject))
	})...)
}
