package store

import (
	"context"
	"database/sql"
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
	return all(ctx, r, func(rows *sql.Rows) (b Backlog, err error) {
		err = rows.Scan(append(b.Session.fields(), &b.Done)...)
		return b, err
	}, "SELECT "+recordColumns+`, coalesce((SELECT max(last_seq) FROM vectors WHERE model = ? AND session = s.id), 0) AS done
		FROM sessions s WHERE `+condition+" AND done < s.last_seq ORDER BY s.ended DESC", append([]any{model}, args...)...)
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

// Vectors calls visit with each run of a model's vectors for some sessions. The data is valid only during the call.
func (r Reader) Vectors(ctx context.Context, model string, dimensions int, sessions []int64, visit func(row int64, data []byte)) error {
	_, err := all(ctx, r, func(rows *sql.Rows) (row int64, err error) {
		var data sql.RawBytes
		if err = rows.Scan(&row, &data); err == nil {
			visit(row, data)
		}
		return row, err
	}, "SELECT session, data FROM vectors WHERE model = ? AND dimensions = ? AND session IN (SELECT value FROM json_each(?))",
		model, dimensions, toJSON(sessions))
	return err
}
