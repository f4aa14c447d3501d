package replica

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// keepEdits makes a memory of each concurrent edit that did not keep the id, which puts both before a reviewer.
// Every device gives it the same new id, and it travels like any other from then on.
func (s *settling) keepEdits(ctx context.Context, edits []session.Memory) error {
	for _, m := range edits {
		m.ID, m.EditOf = memory.IDFor(m), m.ID
		known, knownErr := s.tx.MemoriesNamed(ctx, []string{m.ID})
		buried, err := s.tx.Buried(ctx, []store.Tombstone{{Kind: store.OfSubject, Mark: m.ID}})
		if err = errors.Join(knownErr, err); err == nil && m.Status == session.Promoted && len(known)+len(buried) == 0 {
			s.Note("%s was edited on two devices, and both edits are kept; baton review settles that", m.EditOf)
			err = s.tx.SaveMemory(ctx, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isAsKept(e edition[session.Memory]) bool { return e.Rank == 1 && hasKeptWords(e.Value) }

// hasKeptWords reports whether a memory is a kept edit that nobody has reworded.
func hasKeptWords(m session.Memory) bool {
	return m.EditOf != "" && m.ID == memory.IDFor(session.Memory{ID: m.EditOf, Project: m.Project, Text: m.Text})
}

// isChosen reports whether a reviewer has settled a kept edit's conflict in its favour.
func isChosen(m session.Memory) bool {
	return slices.Contains(m.Supersedes, m.EditOf) || slices.Contains(m.Beside, m.EditOf)
}

// retireReworded takes a kept edit out of use if its writer, who had not heard of the conflict, has reworded it since.
func (s *settling) retireReworded(ctx context.Context, editions []edition[session.Memory]) error {
	// There must be the two edits, and the rewording.
	if len(editions) < 3 {
		return nil
	}
	return s.retire(ctx, editions, session.Superseded, func(text string) bool {
		return !says(heads(editions), text) && slices.ContainsFunc(editions, func(e edition[session.Memory]) bool {
			seen := slices.DeleteFunc(slices.Clone(editions), func(other edition[session.Memory]) bool { return !slices.Contains(e.Seen, other.from.Sum) })
			shown := wordings(seen)
			return len(shown) > 0 && shown[0].Text == text && e.Value.Text != text
		})
	})
}

// retireVoid rejects the edits that were kept of a revoked device's void records. Those were published in the
// name of whichever device met the conflict, so they do not go with the link. left holds the editions that count.
func (s *settling) retireVoid(ctx context.Context, l store.Link, void []store.Entry, left map[string][]store.Edition) (err error) {
	for _, e := range void {
		if e.Payload != "" && err == nil {
			standing := decode(s, left[e.Subject], fitMemory)
			err = s.retire(ctx, decode(s, editionIn(l, e), fitMemory), session.Rejected, func(text string) bool { return !says(standing, text) })
		}
	}
	return err
}

// retire gives a status to those kept edits of some editions that are due, unless a reviewer has reworded or chosen them.
func (s *settling) retire(ctx context.Context, editions []edition[session.Memory], status session.MemoryStatus, isDue func(text string) bool) error {
	var ids []string
	for _, e := range editions {
		ids = append(ids, memory.IDFor(e.Value))
	}
	kept, err := s.tx.MemoriesNamed(ctx, ids)
	for _, m := range kept {
		if m.Status == session.Promoted && hasKeptWords(m) && !isChosen(m) && isDue(m.Text) {
			m.Status = status
			err = errors.Join(err, s.tx.SaveMemory(ctx, m))
		}
	}
	return err
}

func says(editions []edition[session.Memory], text string) bool {
	return slices.ContainsFunc(editions, func(e edition[session.Memory]) bool { return e.Value.Text == text })
}
