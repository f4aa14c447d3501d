package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/baton/baton/session"
)

// An event that expires, or is lost, leaves a stub: a line and a row like any other, with no text.

const isStub = "e.kind IN ('" + string(session.Expired) + "', '" + string(session.Lost) + "') AND e.identity IS NOT NULL"

// Gone counts the events of which only stubs are left.
type Gone struct {
	Sessions int `json:"sessions"`
	Expired  int `json:"expired"`
	Lost     int `json:"lost"`
}

// Why says what became of them, and is empty if there are none.
func (g Gone) Why() string {
	var causes []string
	if g.Expired > 0 {
		causes = append(causes, fmt.Sprintf("%d removed by the retention settings", g.Expired))
	}
	if g.Lost > 0 {
		causes = append(causes, fmt.Sprintf("%d lost to damage", g.Lost))
	}
	return strings.Join(causes, ", ")
}

// Of says so in a sentence about one session.
func (g Gone) Of(s Record) string {
	return fmt.Sprintf("Events of session %s are no longer in the archive: %s.", s.Ref(), g.Why())
}

func (r Reader) gone(ctx context.Context, condition string, args ...any) (Gone, error) {
	return one(ctx, r, func(rows *sql.Rows) (g Gone, err error) {
		err = rows.Scan(&g.Sessions, &g.Expired, &g.Lost)
		return g, err
	}, "SELECT count(DISTINCT e.session), count(*) FILTER (WHERE e.kind = ?), count(*) FILTER (WHERE e.kind = ?) FROM events e WHERE "+isStub+" AND "+condition,
		append([]any{session.Expired, session.Lost}, args...)...)
}

// Gone counts the stubs in a scope.
func (r Reader) Gone(ctx context.Context, scope Scope) (Gone, error) {
	condition, args := scope.where("e")
	return r.gone(ctx, condition, args...)
}

// GoneOf counts a session's stubs from one number to another.
func (r Reader) GoneOf(ctx context.Context, s Record, from, to int) (Gone, error) {
	return r.gone(ctx, "e.session = ? AND e.seq BETWEEN ? AND ?", s.Row, from, min(to, s.LastSeq))
}

// FirstStubs returns the position of the first stub of each session that has one.
func (r Reader) FirstStubs(ctx context.Context) ([]Position, error) {
	return all(ctx, r, func(rows *sql.Rows) (p Position, err error) {
		err = rows.Scan(&p[0], &p[1])
		return p, err
	}, "SELECT e.session, min(e.seq) FROM events e WHERE "+isStub+" GROUP BY e.session ORDER BY e.session")
}

// Remnant returns the account that a session had when its events expired, or ErrNotFound.
func (r Reader) Remnant(ctx context.Context, s Record) (session.Remnant, error) {
	return one(ctx, r, scanPacked[session.Remnant], "SELECT data FROM remnants WHERE session = ?", s.Row)
}

// HasExpired reports whether a session has an account that stands in for its events.
func (r Reader) HasExpired(ctx context.Context, s Record) (bool, error) {
	return one(ctx, r, scanValue[bool], "SELECT EXISTS (SELECT 1 FROM remnants WHERE session = ?)", s.Row)
}

// SaveRemnant replaces the account that stands in for a session's events.
func (tx *Tx) SaveRemnant(ctx context.Context, s Record, remnant session.Remnant) error {
	return tx.exec(ctx, "INSERT INTO remnants (session, data) VALUES (?, ?) ON CONFLICT (session) DO UPDATE SET data = excluded.data", s.Row, pack(remnant))
}

// WrittenOf returns, as JSON, all that has been made of a session's events. It may outlast them.
func (r Reader) WrittenOf(ctx context.Context, s Record) (texts []string, err error) {
	for _, c := range jsonColumns() {
		if !c.ofSession {
			continue
		}
		found, err := all(ctx, r, func(rows *sql.Rows) (string, error) {
			var data []byte
			err := rows.Scan(&data)
			if err == nil && c.packed {
				data, err = decompress(data)
			}
			return string(data), err
		}, fmt.Sprintf("SELECT %s FROM %s WHERE session = ? AND %[1]s IS NOT NULL", c.name, c.table), s.Row)
		if err != nil {
			return nil, err
		}
		texts = append(texts, found...)
	}
	return texts, nil
}

// Holding is a session that has more in the archive than stubs.
type Holding struct {
	Record
	// Bytes is the compressed size of its events.
	Bytes int64
	// Unsent is set if sync has yet to look at it.
	Unsent bool
}

// Holdings returns them all, oldest first.
func (r Reader) Holdings(ctx context.Context) ([]Holding, error) {
	return all(ctx, r, func(rows *sql.Rows) (h Holding, err error) {
		err = rows.Scan(append(h.fields(), &h.Bytes, &h.Unsent)...)
		return h, err
	}, "SELECT "+recordColumns+`, (SELECT coalesce(sum(length(data)), 0) FROM blocks WHERE session = s.id),
			EXISTS (SELECT 1 FROM unsent WHERE kind = ? AND subject = CAST(s.id AS TEXT))
		FROM sessions s WHERE EXISTS (SELECT 1 FROM events e WHERE e.session = s.id AND e.identity IS NOT NULL AND e.kind NOT IN (?, ?, ?))
		ORDER BY s.ended, s.id`, ReportRecord, session.Observed, session.Expired, session.Lost)
}

// Expire leaves stubs of all of a session's events, and deletes what is of no use without them. It makes
// no tombstone, and so tells no other device. Nothing is changed of a session that is damaged. End with [Eraser.Unindex].
func (er *Eraser) Expire(ctx context.Context, s Record) error {
	var stubs, events []session.Event
	err := er.Stretches(ctx, s, func(st Stretch) error {
		if st.Fault != "" {
			return damagef("%s: %s", st.Ref(s), st.Fault)
		}
		for _, e := range st.Events {
			switch {
			case e.Identity == "" || e.Kind == session.Observed:
				stubs = append(stubs, session.Event{Seq: e.Seq})
			case e.IsStub():
				stubs = append(stubs, e)
			default:
				stubs = append(stubs, e.Stub(session.Expired))
			}
		}
		events = append(events, st.Events...)
		return nil
	})
	if err != nil {
		return err
	}
	for _, e := range events {
		er.unindex(s, e)
	}
	er.removal[sessionStream(s.Row)] = nil
	err = errors.Join(er.ReplaceEvents(ctx, s, stubs), er.exec(ctx, "UPDATE sessions SET words = 0 WHERE id = ?", s.Row))
	for _, table := range []string{"compressions", "digests", "fixes", "vectors"} {
		err = errors.Join(err, er.exec(ctx, "DELETE FROM "+table+" WHERE session = ?", s.Row))
	}
	return err
}

// Unindex takes the expired events out of the index.
func (er *Eraser) Unindex(ctx context.Context) error { return er.engine.purgeIndex(ctx, er) }
