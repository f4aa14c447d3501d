package store

import (
	"context"
	"database/sql"

	"github.com/baton/baton/internal/embed"
)

// Backlog is a session with events that a model has not embedded.
type Backlog struct {
	Session Record
	// Done is the last event that it has.
	Done int
}

// Unembedded returns the sessions that a model is behind on, newest first.
func (r Reader) Unembedded(ctx context.Context, scope Scope, model string) ([]Backlog, error) {
	condition, args := sessionsIn(scope)
	const done = "coalesce((SELECT max(last_seq) FROM vectors WHERE model = ?1 AND session = s.id), 0)"
	return all(ctx, r, func(rows *sql.Rows) (b Backlog, err error) {
		err = rows.Scan(append(b.Session.fields(), &b.Done)...)
		return b, err
	}, "SELECT "+recordColumns+", "+done+" FROM sessions s WHERE "+condition+" AND "+done+" < s.last_seq ORDER BY s.ended DESC, s.id", append([]any{model}, args...)...)
}

// SaveVectors stores the vectors of a session's events up to lastSeq. Any of the
// model's that have another length go: its name now stands for another model.
func (tx *Tx) SaveVectors(ctx context.Context, s Record, model string, lastSeq, dimensions int, data []byte) error {
	stored, err := OrZero(one(ctx, tx.Reader, scanValue[int], "SELECT dimensions FROM vectors WHERE model = ? AND dimensions > 0 LIMIT 1", model))
	if err != nil {
		return err
	}
	if stored > 0 && dimensions > 0 && stored != dimensions {
		return tx.exec(ctx, "DELETE FROM vectors WHERE model = ?", model)
	}
	return tx.exec(ctx, "INSERT INTO vectors (model, session, last_seq, dimensions, data) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
		model, s.Row, lastSeq, dimensions, append([]byte{}, data...))
}

// Compare calls visit with the cosine between a vector and each of a model's for some sessions. An event may have several.
func (r Reader) Compare(ctx context.Context, model string, to embed.Vector, sessions []int64, visit func(at Position, cosine float32)) error {
	return r.engine.compare(ctx, r, model, to, sessions, visit)
}

func (sqlite) compare(ctx context.Context, r Reader, model string, to embed.Vector, sessions []int64, visit func(Position, float32)) error {
	_, err := all(ctx, r, func(rows *sql.Rows) (row int64, err error) {
		var data sql.RawBytes
		if err = rows.Scan(&row, &data); err == nil {
			to.Compare(data, func(seq int, cosine float32) { visit(Position{row, int64(seq)}, cosine) })
		}
		return row, err
	}, "SELECT session, data FROM vectors WHERE model = ? AND dimensions = ? AND session IN "+numbersIn, model, len(to), toJSON(sessions))
	return err
}
