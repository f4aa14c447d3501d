package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/internal/index"
)

const (
	// rowBytes keeps a row of the table documents too short to be compressed or stored apart.
	rowBytes = 1200
	// mostFrequent is the highest position that a tsvector holds.
	mostFrequent = 1<<14 - 1
)

// lexeme quotes a term as a tsvector and a tsquery do.
func lexeme(term string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(term, `\`, `\\`), "'", "''") + "'"
}

// document is one event or item of an episode, with its terms as one tsvector or several.
type document struct {
	shape index.Shape
	rows  [][]byte
}

func (d *document) add(lexeme string, frequency int) {
	if len(d.rows) == 0 || len(d.rows[len(d.rows)-1]) > rowBytes {
		d.rows = append(d.rows, nil)
	}
	row := &d.rows[len(d.rows)-1]
	*row = append(strconv.AppendInt(append(append(*row, lexeme...), ':'), int64(min(frequency, mostFrequent)), 10), ' ')
}

// documentsIn turns postings back into documents, by stream and number. So both engines rank by the very same terms.
func documentsIn(pages []index.Page) map[[2]int64]*document {
	documents := map[[2]int64]*document{}
	for _, page := range pages {
		for term, postings := range index.Entries(page.Data) {
			if len(term) == 0 {
				continue
			}
			quoted := lexeme(string(term))
			for run := range index.Runs(postings) {
				run.Each(func(number, frequency int, shape index.Shape) {
					at := [2]int64{run.Stream, int64(number)}
					if documents[at] == nil {
						documents[at] = &document{shape: shape}
					}
					documents[at].add(quoted, frequency)
				})
			}
		}
	}
	return documents
}

func (server) writeIndex(ctx context.Context, tx *Tx) error {
	count, words := tx.builder.Documents, tx.builder.Words
	documents := documentsIn(tx.builder.Pages())
	if len(documents) == 0 {
		return nil
	}
	for _, at := range slices.SortedFunc(maps.Keys(documents), func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) }) {
		for _, terms := range documents[at].rows {
			if err := tx.exec(ctx, "INSERT INTO documents VALUES (?, ?, ?, CAST(? AS TEXT)::tsvector)", at[0], at[1], documents[at].shape, string(terms)); err != nil {
				return err
			}
		}
	}
	return tx.exec(ctx, "UPDATE totals SET documents = documents + ?, words = words + ?", count, words)
}

func (server) purgeIndex(ctx context.Context, er *Eraser) error {
	for stream, numbers := range er.removal {
		if err := er.exec(ctx, "DELETE FROM documents WHERE stream = ? AND (? OR number IN "+numbersIn+")",
			stream, len(numbers) == 0, toJSON(slices.Collect(maps.Keys(numbers)))); err != nil {
			return err
		}
	}
	return er.exec(ctx, "UPDATE totals SET documents = documents - ?, words = words - ?", er.documents, er.words)
}

func (server) totals(ctx context.Context, r Reader) (t Totals, err error) {
	err = r.q.QueryRowContext(ctx, "SELECT documents, words, sessions FROM totals").Scan(&t.Documents, &t.Words, &t.Sessions)
	return t, err
}

func (server) lookup(ctx context.Context, r Reader, terms []string, visit func(term int, postings []byte)) error {
	places := map[string][]int{}
	for i, term := range terms {
		if term != "" {
			places[lexeme(term)] = append(places[lexeme(term)], i)
		}
	}
	if len(places) == 0 {
		return nil
	}
	found := make([]index.Postings, len(terms))
	// A weight marks the terms that are wanted, so that the server sends no others.
	_, err := all(ctx, r, func(rows *sql.Rows) (none struct{}, err error) {
		var stream int64
		var number int
		var shape index.Shape
		var matches string
		err = rows.Scan(&stream, &number, &shape, &matches)
		for match := range strings.SplitSeq(matches, " ") {
			colon := max(0, strings.LastIndexByte(match, ':'))
			frequency, _ := strconv.Atoi(strings.Trim(match[colon:], ":A")) // the server wrote it
			for _, i := range places[match[:colon]] {
				found[i].Add(stream, number, frequency, shape)
			}
		}
		return none, err
	}, `SELECT stream, number, shape, ts_filter(setweight(terms, 'A', ARRAY(SELECT value FROM json_each(?))), '{a}')
		FROM documents WHERE terms @@ CAST(? AS TEXT)::tsquery`, toJSON(terms), strings.Join(slices.Sorted(maps.Keys(places)), " | "))
	for i := range found {
		if postings := found[i].Bytes(); len(postings) > 0 {
			visit(i, postings)
		}
	}
	return err
}

// adoptPgvector sets pgvector up, if the server has it and the user may.
func (s *Store) adoptPgvector(ctx context.Context) error {
	// Only a superuser may install it, and it has had halfvec since 0.7.
	const due = "SELECT NOT " + hasTable + ` AND (to_regtype('halfvec') IS NOT NULL OR current_setting('is_superuser')::BOOLEAN
		AND EXISTS (SELECT 1 FROM pg_available_extensions WHERE name = 'vector' AND installed_version IS NULL
			AND string_to_array(default_version, '.')::INTEGER[] >= '{0,7}'))`
	if isDue, err := one(ctx, s.Reader, scanValue[bool], due, "embeddings"); err != nil || !isDue {
		return err
	}
	script, err := supplements.ReadFile("migrations/postgres/pgvector.sql")
	return cmp.Or(err, s.Update(ctx, func(tx *Tx) error {
		// Another process may have got here first.
		if adopted, err := tx.hasTable(ctx, "embeddings"); err != nil || adopted {
			return err
		}
		return tx.exec(ctx, string(script))
	}))
}

// compare is exact, since ranking wants the score of every message in scope.
func (server) compare(ctx context.Context, r Reader, model string, to embed.Vector, sessions []int64, visit func(Position, float32)) error {
	if adopted, err := r.hasTable(ctx, "embeddings"); err != nil {
		return err
	} else if !adopted {
		return sqlite{}.compare(ctx, r, model, to, sessions, visit)
	}
	_, err := all(ctx, r, func(rows *sql.Rows) (none struct{}, err error) {
		var at Position
		var cosine float32
		if err = rows.Scan(&at[0], &at[1], &cosine); err == nil {
			visit(at, cosine)
		}
		return none, err
	}, `SELECT session, seq, coalesce(nullif(1 - (embedding <=> ?), 'NaN'), 0) FROM embeddings
		WHERE model = ? AND vector_dims(embedding) = ? AND session IN `+numbersIn, toJSON(to), model, len(to), toJSON(sessions))
	return err
}
