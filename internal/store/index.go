package store

import (
	"bytes"
	"context"
	"database/sql"
	"math/bits"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/session"
)

// A session's events are an even stream of the index, and an episode's items an odd one.

func sessionStream(row int64) int64    { return row * 2 }
func episodeStream(number int64) int64 { return number*2 + 1 }

// StreamOwner returns the row of the session, or the number of the episode, that a stream is.
func StreamOwner(stream int64) (id int64, isEpisode bool) { return stream / 2, stream%2 == 1 }

func classOf(e session.Event) index.Class {
	switch e.Kind {
	case session.Prompt, session.Answer:
		return index.Prompt
	case session.Call:
		return index.Command
	case session.Result, session.Failure:
		return index.Output
	default:
		return index.Reply
	}
}

// indexEvents adds events to the next segment, and returns how many words they have.
func (tx *Tx) indexEvents(s Record, events []session.Event) int {
	var documents []index.Document
	for _, e := range events {
		if text := e.Searchable(); text != "" {
			documents = append(documents, index.Document{Number: e.Seq, Class: classOf(e), Text: text, Author: e.Author})
		}
	}
	return tx.builder.Add(sessionStream(s.Row), documents)
}

func (tx *Tx) indexEpisode(number int64, episode session.Episode) {
	tx.builder.Add(episodeStream(number), documentsOf(episode))
}

func documentsOf(episode session.Episode) (documents []index.Document) {
	for i, item := range episode.Items {
		// The story only repeats the start of each turn.
		if item.Section != session.Story {
			documents = append(documents, index.Document{Number: i, Class: index.Curated, Text: item.Text})
		}
	}
	return documents
}

type segment struct {
	id               int64
	documents, words int
	tier             int
}

// segmentsPerTier is how many segments of about one size are merged into one.
// Fewer would make searches a little quicker, and writing dearer.
const segmentsPerTier = 4

// writeIndex writes what the transaction has indexed as a segment.
func (sqlite) writeIndex(ctx context.Context, tx *Tx) error {
	s := segment{documents: tx.builder.Documents, words: tx.builder.Words}
	pages := tx.builder.Pages()
	if len(pages) == 0 {
		return nil
	}
	err := tx.writeSegment(ctx, &s, func(emit func(index.Page) error) error {
		for _, page := range pages {
			if err := emit(page); err != nil {
				return err
			}
		}
		return nil
	})
	for merged := true; merged && err == nil; {
		merged, err = tx.mergeTier(ctx, &s)
	}
	return err
}

func (tx *Tx) writeSegment(ctx context.Context, s *segment, pages func(emit func(index.Page) error) error) (err error) {
	if s.id, err = one(ctx, tx.Reader, scanValue[int64], "INSERT INTO segments (tier, documents, words) VALUES (0, ?, ?) RETURNING id", s.documents, s.words); err != nil {
		return err
	}
	size := 0
	if err := pages(func(page index.Page) error {
		size += len(page.Data)
		return tx.exec(ctx, "INSERT INTO pages (segment, last_term, data) VALUES (?, ?, ?)", s.id, page.Last, page.Data)
	}); err != nil {
		return err
	}
	// Each tier holds segments four times the size of the one below.
	s.tier = bits.Len(uint(size>>14)) / 2
	return tx.exec(ctx, "UPDATE segments SET tier = ? WHERE id = ?", s.tier, s.id)
}

// mergeTier merges the segments of s's tier if there are enough, and makes s the result.
func (tx *Tx) mergeTier(ctx context.Context, s *segment) (bool, error) {
	peers, err := all(ctx, tx.Reader, func(rows *sql.Rows) (p segment, err error) {
		err = rows.Scan(&p.id, &p.documents, &p.words)
		return p, err
	}, "SELECT id, documents, words FROM segments WHERE tier = ? ORDER BY id", s.tier)
	if err != nil || len(peers) < segmentsPerTier {
		return false, err
	}
	*s = segment{}
	var sources []index.Source
	var ids []int64
	for _, p := range peers {
		s.documents, s.words = s.documents+p.documents, s.words+p.words
		sources, ids = append(sources, tx.drainPages(ctx, p.id)), append(ids, p.id)
	}
	if err := tx.writeSegment(ctx, s, func(emit func(index.Page) error) error { return index.Merge(sources, emit) }); err != nil {
		return false, err
	}
	condition, args := in("id", ids)
	return true, tx.exec(ctx, "DELETE FROM segments WHERE "+condition, args...)
}

// drainPages reads a segment a few pages at a time, and deletes them as it goes,
// so that a merge needs neither much memory nor twice the space.
func (tx *Tx) drainPages(ctx context.Context, segment int64) index.Source {
	var pages []index.Page
	return func() (data []byte, err error) {
		if len(pages) == 0 {
			pages, err = all(ctx, tx.Reader, func(rows *sql.Rows) (p index.Page, err error) {
				err = rows.Scan(&p.Last, &p.Data)
				return p, err
			}, "SELECT last_term, data FROM pages WHERE segment = ? ORDER BY last_term LIMIT 64", segment)
			if err != nil || len(pages) == 0 {
				return nil, err
			}
			err = tx.exec(ctx, "DELETE FROM pages WHERE segment = ? AND last_term <= ?", segment, pages[len(pages)-1].Last)
		}
		data, pages = pages[0].Data, pages[1:]
		return data, err
	}
}

// Totals count all that is indexed.
type Totals struct{ Documents, Words, Sessions int }

// Totals returns the size of the index.
func (r Reader) Totals(ctx context.Context) (Totals, error) { return r.engine.totals(ctx, r) }

func (sqlite) totals(ctx context.Context, r Reader) (t Totals, err error) {
	err = r.q.QueryRowContext(ctx, `SELECT coalesce(sum(documents), 0), coalesce(sum(words), 0), (SELECT count(*) FROM sessions)
		FROM segments`).Scan(&t.Documents, &t.Words, &t.Sessions)
	return t, err
}

// Lookup calls visit with the postings of each term, by its place in the list, in one part or several. An empty term has none.
// They cover every project: [Reader.Spans] says which streams are in scope.
func (r Reader) Lookup(ctx context.Context, terms []string, visit func(term int, postings []byte)) error {
	return r.engine.lookup(ctx, r, terms, visit)
}

// lookup reads each page once, though several terms may lead to it, as those of authors all do.
func (sqlite) lookup(ctx context.Context, r Reader, terms []string, visit func(term int, postings []byte)) error {
	_, err := all(ctx, r, func(rows *sql.Rows) (last string, err error) {
		var page sql.RawBytes
		if err = rows.Scan(&last, &page); err != nil {
			return last, err
		}
		for i, term := range terms {
			if term == "" || term > last {
				continue
			}
			if postings := index.PostingsIn(page, term); postings != nil {
				visit(i, bytes.Clone(postings))
			}
		}
		return last, nil
	}, `SELECT last_term, data FROM pages WHERE rowid IN (
		SELECT (SELECT rowid FROM pages WHERE segment = s.id AND last_term >= t.value ORDER BY last_term LIMIT 1)
		FROM json_each(?) t CROSS JOIN segments s WHERE t.value <> '')`, toJSON(terms))
	return err
}
