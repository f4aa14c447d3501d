package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/baton/baton/session"
)

// Job is a session that waits to be compressed.
type Job struct {
	Record
	Due time.Time
	// Attempts counts those that have failed in a row, and Fault says how the last did.
	Attempts int
	Fault    string
}

// Jobs returns the sessions that wait to be compressed, and with a zero Due those that were given up, newest first.
func (r Reader) Jobs(ctx context.Context, scope Scope) ([]Job, error) {
	condition, args := scope.where("s")
	return all(ctx, r, func(rows *sql.Rows) (j Job, err error) {
		err = rows.Scan(append(j.fields(), millis{&j.Due}, &j.Attempts, &j.Fault)...)
		return j, err
	}, "SELECT "+recordColumns+", c.due, c.attempts, c.fault FROM compressions c JOIN sessions s ON s.id = c.session WHERE (c.due > 0 OR c.fault <> '') AND "+
		condition+" ORDER BY s.ended DESC, s.id DESC", args...)
}

// Enqueue has a session wait to be compressed. One that waits already keeps its turn.
func (tx *Tx) Enqueue(ctx context.Context, s Record, due time.Time) error {
	return tx.exec(ctx, `INSERT INTO compressions (session, due) VALUES (?, ?)
		ON CONFLICT (session) DO UPDATE SET due = excluded.due WHERE compressions.due = 0`, s.Row, toMillis(due))
}

// Reschedule records a failed attempt at a job, or with a zero Due ends its wait.
func (tx *Tx) Reschedule(ctx context.Context, j Job) error {
	return tx.exec(ctx, "UPDATE compressions SET due = ?, attempts = ?, fault = ? WHERE session = ?", toMillis(j.Due), j.Attempts, j.Fault, j.Row)
}

// Compression returns what a model has made of a session, which may be nothing.
func (r Reader) Compression(ctx context.Context, s Record) (session.Compression, error) {
	return OrZero(one(ctx, r, scanPacked[session.Compression], "SELECT result FROM compressions WHERE session = ? AND result IS NOT NULL", s.Row))
}

// Draft returns how far a model has got with a session: to the end of its last compression, or into the next.
func (r Reader) Draft(ctx context.Context, s Record) (session.Compression, error) {
	return OrZero(one(ctx, r, scanPacked[session.Compression],
		"SELECT coalesce(draft, result) FROM compressions WHERE session = ? AND coalesce(draft, result) IS NOT NULL", s.Row))
}

// SaveDraft keeps a compression that is not finished, for a session that has been enqueued. Nothing is told from it.
func (tx *Tx) SaveDraft(ctx context.Context, s Record, c session.Compression) error {
	return tx.exec(ctx, "UPDATE compressions SET draft = ? WHERE session = ?", pack(c), s.Row)
}

// SaveCompression replaces the compression of a session, and has it outlined again.
func (tx *Tx) SaveCompression(ctx context.Context, s Record, c session.Compression) error {
	if err := tx.exec(ctx, `INSERT INTO compressions (session, result, due) VALUES (?, ?, 0)
		ON CONFLICT (session) DO UPDATE SET result = excluded.result, draft = NULL`, s.Row, pack(c)); err != nil {
		return err
	}
	return tx.SetStage(ctx, s.Key, Archived)
}
