package why

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
)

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
	q.matchCommits(ctx, c, histories, func(e *digest.Edit) bool { return slices.Contains(traces.Paths, e.File) })
	for _, f := range c.files {
		matchContent(f, editsOf(histories, func(e *digest.Edit) bool { return slices.Contains(f.paths, e.File) && isBy(e.Time, c.committed) }))
	}
	if q.tell(histories, c.subject); len(q.Sessions) == 0 {
		q.note("No recorded session made this commit, or wrote its lines.")
	}
	return nil
}

// ofLostCommit answers for a hash that git does not know, as after a squash and a new clone.
func (q *inquiry) ofLostCommit(ctx context.Context, hash string) error {
	c := commit{hash: hash, hashes: []string{hash}}
	q.Commit = c.name()
	histories, err := q.loadAll(ctx, store.Traces{Hashes: c.hashes})
	if err != nil {
		return err
	}
	q.matchCommits(ctx, c, histories, func(*digest.Edit) bool { return true })
	q.tell(histories, "")
	q.note("git does not know this commit here" + either(len(q.Sessions) == 0, ", and no recorded session made it.", "."))
	return nil
}

// name cleans the subject, which anyone may have written.
func (c commit) name() Commit { return Commit{Hash: c.hash, Subject: ingest.Clean(c.subject)} }

// isNamedBy reports whether a session's commit has the hash of c, or of one that c merges.
func (c commit) isNamedBy(made *digest.Commit) bool {
	return slices.ContainsFunc(made.Hashes, func(short string) bool {
		return slices.ContainsFunc(c.hashes, func(hash string) bool { return strings.HasPrefix(hash, short) || strings.HasPrefix(short, hash) })
	})
}

// candidate is a commit of a session.
type candidate struct {
	*digest.Commit
	in *history
}

// matchCommits picks the sessions' commits that became c, and those of their edits that are relevant.
func (q *inquiry) matchCommits(ctx context.Context, c commit, histories []*history, relevant func(*digest.Edit) bool) {
	taken := func(made candidate) []*digest.Edit {
		return slices.DeleteFunc(slices.Clone(made.in.edits), func(e *digest.Edit) bool { return e.Commit != made.Commit || !relevant(e) })
	}
	var byHash []candidate
	bySubject := map[string]candidate{}
	for _, h := range histories {
		for _, made := range h.commits {
			this := candidate{made, h}
			if c.isNamedBy(made) {
				byHash = append(byHash, this)
				continue
			}
			if !slices.Contains(c.subjects, made.Subject) || !isBy(made.Time, c.committed) {
				continue
			}
			// Subjects such as "Fix lint" recur. The commit must have changed the same files,
			// and must not be in the history in its own right.
			elsewhere := len(taken(this)) == 0 && slices.ContainsFunc(h.edits, func(e *digest.Edit) bool { return e.Commit == made })
			if elsewhere || slices.ContainsFunc(made.Hashes, func(hash string) bool { return q.repo.precedes(ctx, hash, c.hash) }) {
				continue
			}
			// A rebase and an amend keep the author's date.
			if rival, ok := bySubject[made.Subject]; !ok || made.Time.Sub(c.authored).Abs() < rival.Time.Sub(c.authored).Abs() {
				bySubject[made.Subject] = this
			}
		}
	}
	pick := func(made candidate, how Match) {
		if made.in.made = append(made.in.made, made.Commit); made.in.match == "" {
			made.in.match = how
		}
		for _, e := range taken(made) {
			made.in.pick(e, how)
		}
	}
	for _, made := range byHash {
		delete(bySubject, made.Subject)
		pick(made, ByHash)
	}
	for _, made := range bySubject {
		pick(made, BySubject)
	}
}
