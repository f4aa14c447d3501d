package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/session"
)

// documentsPerSegment bounds the memory that making the index again takes.
const documentsPerSegment = 4000

// IndexAudit compares the index with the one that the archive and the episodes would give.
// Give it every session with [IndexAudit.Expect], and then ask for [IndexAudit.Faults].
type IndexAudit struct {
	reader Reader
	tally  index.Tally
	// scratch is used for its builder alone, so that the audit indexes just as a write does.
	scratch  Tx
	expected Totals
	words    map[int64]int
	// unknown holds the streams of which there is no telling, since they cannot be read.
	unknown map[int64]bool
}

// AuditIndex begins an audit.
func (r Reader) AuditIndex() *IndexAudit {
	return &IndexAudit{reader: r, tally: index.NewTally(), scratch: Tx{builder: &index.Builder{}}, words: map[int64]int{}, unknown: map[int64]bool{}}
}

// Expect takes the next stretch of a session.
func (a *IndexAudit) Expect(s Record, st Stretch) {
	if st.Events == nil {
		a.unknown[sessionStream(s.Row)] = true
	}
	if a.words[s.Row] += a.scratch.indexEvents(s, st.Events); a.scratch.builder.Documents >= documentsPerSegment {
		a.settle()
	}
}

func (a *IndexAudit) settle() {
	b := a.scratch.builder
	a.expected.Documents, a.expected.Words = a.expected.Documents+b.Documents, a.expected.Words+b.Words
	for _, page := range b.Pages() {
		a.tally.Subtract(page.Data)
	}
}

// Faults says what is wrong with the index as a whole, and gives the rows of the sessions whose postings are wrong or missing.
func (a *IndexAudit) Faults(ctx context.Context) (faults []string, sessions []int64, err error) {
	owners, err := a.reader.eachEpisode(ctx, func(number int64, episode session.Episode, err error) error {
		a.scratch.indexEpisode(number, episode)
		if err != nil {
			a.unknown[episodeStream(number)] = true
		}
		return Despite(err)
	})
	if a.settle(); err != nil {
		return nil, nil, err
	}
	if faults, err = a.reader.engine.tallyIndex(ctx, a.reader, a.tally); err != nil {
		return nil, nil, err
	}
	nobodys := false
	for _, stream := range slices.DeleteFunc(a.tally.Uneven(), func(stream int64) bool { return a.unknown[stream] }) {
		row, isEpisode := StreamOwner(stream)
		if isEpisode {
			row = owners[row]
		}
		if _, known := a.words[row]; known || isEpisode && row != 0 {
			sessions = append(sessions, row)
		} else {
			nobodys = true
		}
	}
	if nobodys {
		faults = append(faults, "it has postings of no session or episode")
	}
	slices.Sort(sessions)
	counts, err := a.countFaults(ctx)
	return append(faults, counts...), slices.Compact(sessions), err
}

// countFaults looks at the counts that ranking uses.
func (a *IndexAudit) countFaults(ctx context.Context) (faults []string, err error) {
	stored, err := a.reader.Totals(ctx)
	if err != nil || len(a.unknown) > 0 {
		return nil, err
	}
	// A transaction whose documents have no terms writes no segment, so the totals may fall a little short.
	const slack = 10
	off := func(got, want int) bool { return got > want || 2*got+slack < want }
	wrong := off(stored.Documents, a.expected.Documents) || off(stored.Words, a.expected.Words)
	spans, err := a.reader.Spans(ctx, Everywhere(), Filter{}, nil)
	if wrong || slices.ContainsFunc(spans, func(s Span) bool { return s.Words != a.words[s.Row] }) {
		faults = append(faults, "its counts of documents and words are wrong")
	}
	return faults, err
}

// eachEpisode calls visit with each episode, or the reason why it cannot be read. It returns the session of each.
func (r Reader) eachEpisode(ctx context.Context, visit func(int64, session.Episode, error) error) (map[int64]int64, error) {
	owners := map[int64]int64{}
	numbers, err := all(ctx, r, func(rows *sql.Rows) (number int64, err error) {
		var row int64
		err = rows.Scan(&number, &row)
		owners[number] = row
		return number, err
	}, "SELECT id, session FROM episodes ORDER BY id")
	for i := 0; i < len(numbers) && err == nil; i++ {
		episode, unread := r.Episode(ctx, numbers[i])
		err = visit(numbers[i], episode, unread)
	}
	return owners, err
}

// RebuildIndex makes the whole index again, from all of the archive and the episodes that can be read.
func (tx *Tx) RebuildIndex(ctx context.Context) error {
	tx.builder.Pages() // what it holds is about to be indexed again
	sessions, err := tx.Sessions(ctx, Everywhere())
	if err = errors.Join(err, tx.engine.clearIndex(ctx, tx)); err != nil {
		return err
	}
	flushIfFull := func() error {
		if tx.builder.Documents < documentsPerSegment {
			return nil
		}
		return tx.engine.writeIndex(ctx, tx)
	}
	for _, s := range sessions {
		words := 0
		if err := tx.Stretches(ctx, s, func(st Stretch) error {
			words += tx.indexEvents(s, st.Events)
			return flushIfFull()
		}); err != nil {
			return err
		}
		if err := tx.exec(ctx, "UPDATE sessions SET words = ? WHERE id = ?", words, s.Row); err != nil {
			return err
		}
	}
	_, err = tx.eachEpisode(ctx, func(number int64, episode session.Episode, err error) error {
		tx.indexEpisode(number, episode)
		return errors.Join(Despite(err), flushIfFull())
	})
	return err
}
