package store

import (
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

func (tx *Tx) indexEvents(ctx context.Context, s Record, events []session.Event) error {
	var documents []index.Document
	for _, e := range events {
		if text := e.Searchable(); text != "" {
			documents = append(documents, index.Document{Number: e.Seq, Class: classOf(e), Text: text, Author: e.Author})
		}
	}
	return tx.exec(ctx, "UPDATE sessions SET words = words + ? WHERE id = ?", tx.builder.Add(sessionStream(s.Row), documents), s.Row)
}

func (tx *Tx) indexEpisode(number int64, episode session.Episode) {
	var documents []index.Document
	for i, item := range episode.Items {
		// The story only repeats the start of each turn.
		if item.Section != session.Story {
			documents = append(documents, index.Document{Number: i, Class: index.Curated, Text: item.Text})
		}
	}
	tx.builder.Add(episodeStream(number), documents)
}

type segment struct {
	id               int64
	documents, words int
	tier             int
}

// segmentsPerTier is how many segments of about one size are merged into one.
// Fewer would make searches a little quicker, and writing dearer.
const segmentsPerTier = 6

// flushIndex writes what the transaction has indexed as a segment.
func (tx *Tx) flushIndex(ctx context.Context) error {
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
	addPage, err := tx.tx.PrepareContext(ctx, "INSERT INTO pages (segment, last_term, data) VALUES (?, ?, ?)")
	if err != nil {
		return err
	}
	defer addPage.Close()
	size := 0
	if err := pages(func(page index.Page) error {
		size += len(page.Data)
		_, err := addPage.ExecContext(context.WithoutCancel(ctx), s.id, page.Last, page.Data)
		return err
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

// Lookup is what the index has for some terms. It covers every project: use
// [Reader.Spans] to find the streams that are in scope.
type Lookup struct {
	// Postings has each term's postings, in the order asked.
	Postings [][]byte
	// Documents, Words and Sessions count all that is indexed.
	Documents, Words, Sessions int
}

// Lookup reads the postings of some terms.
func (r Reader) Lookup(ctx context.Context, terms []string) (Lookup, error) {
	l := Lookup{Postings: make([][]byte, len(terms))}
	err := r.q.QueryRowContext(ctx, `SELECT coalesce(sum(documents), 0), coalesce(sum(words), 0), (SELECT coalesce(max(id), 0) FROM sessions)
		FROM segments`).Scan(&l.Documents, &l.Words, &l.Sessions)
	if err != nil {
		return l, err
	}
	_, err = all(ctx, r, func(rows *sql.Rows) (term int, err error) {
		var page sql.RawBytes
		if err = rows.Scan(&term, &page); err == nil {
			l.Postings[term] = append(l.Postings[term], index.Postings(page, terms[term])...)
		}
		return term, err
	}, `SELECT t.key, (SELECT data FROM pages WHERE segment = s.id AND last_term >= t.value ORDER BY last_term LIMIT 1)
		FROM segments s, json_each(?) t`, toJSON(append([]string{}, terms...)))
	return l, err
}
