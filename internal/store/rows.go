package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/session"
)

// These find the rows that cannot be read, and take them out.

// column is one that holds JSON.
type column struct {
	table, name string
	// key names a row, or with "session" all of a session's.
	key               string
	ofSession, packed bool
	reads             func([]byte) bool
}

func readsAs[T any](data []byte) bool { return json.Unmarshal(data, new(T)) == nil }

func jsonColumns() []column {
	columns := []column{
		{"digests", "data", "session", true, true, json.Valid},
		{"episodes", "data", "id", true, true, readsAs[session.Episode]},
		{"log", "data", "id", true, true, readsAs[session.LogEntry]},
		{"compressions", "result", "session", true, true, readsAs[session.Compression]},
		{"compressions", "draft", "session", true, true, readsAs[session.Compression]},
		{"reports", "data", "session", true, true, readsAs[session.Report]},
		{"injections", "data", "session", true, true, json.Valid},
		{"remnants", "data", "session", true, true, readsAs[session.Remnant]},
		{"fixes", "fix", "session", true, false, readsAs[session.Fix]},
		{"reviews", "review", "session", true, false, readsAs[session.Review]},
		{"snapshots", "work", "session", true, false, readsAs[session.Work]},
		{"memories", "memory", "id", false, false, readsAs[session.Memory]},
		{"strikes", "strike", "id", false, false, readsAs[session.Strike]},
		{"memos", "memo", "id", false, false, readsAs[session.Memo]},
		{"consultations", "consultation", "id", false, false, readsAs[session.Consultation]},
		{"members", "member", "name", false, false, readsAs[session.Member]},
		{"sessions", "files", "id", false, false, readsAs[[]string]},
		{"replica", "value", "name", false, false, json.Valid},
	}
	for _, list := range []string{"open_todos", "touched_files", "decisions", "errors_encountered"} {
		columns = append(columns, column{"snapshots", list, "session", true, false, readsAs[[]string]})
	}
	return columns
}

// BadRow is a row that cannot be read.
type BadRow struct {
	Table string
	// Key is the row's id or name, and Session the row of the session that it belongs to, if any.
	Key     any
	Session int64
	// Superseded is set for an episode or an entry of the log that is not from its session's last close.
	Superseded bool

	keyColumn string
}

func (b BadRow) is(other BadRow) bool {
	return b.Table == other.Table && fmt.Sprint(b.Key) == fmt.Sprint(other.Key)
}

// BadRows returns the rows whose JSON cannot be read.
func (r Reader) BadRows(ctx context.Context) (bad []BadRow, err error) {
	for _, c := range jsonColumns() {
		owner := "0"
		if c.ofSession {
			owner = "session"
		} else if c.table == "sessions" {
			owner = "id"
		}
		if _, err := all(ctx, r, func(rows *sql.Rows) (bool, error) {
			row := BadRow{Table: c.table, keyColumn: c.key}
			var data []byte
			if err := rows.Scan(&row.Key, &row.Session, &data); err != nil {
				return false, err
			}
			if c.packed {
				data, _ = decompress(data) // nothing is no JSON
			}
			if !c.reads(data) && !slices.ContainsFunc(bad, row.is) {
				bad = append(bad, row)
			}
			return true, nil
		}, fmt.Sprintf("SELECT %s, %s, %s FROM %s WHERE %[3]s IS NOT NULL", c.key, owner, c.name, c.table)); err != nil {
			return nil, err
		}
	}
	for i := 0; i < len(bad) && err == nil; i++ {
		bad[i].Superseded, err = r.isSuperseded(ctx, bad[i])
	}
	return bad, err
}

// isSuperseded is asked of bad rows alone, since in the log it may look through a whole branch.
func (r Reader) isSuperseded(ctx context.Context, row BadRow) (bool, error) {
	same := "later.session = t.session"
	if row.Table == "log" {
		same += " AND later.project = t.project AND later.branch = t.branch"
	} else if row.Table != "episodes" {
		return false, nil
	}
	return one(ctx, r, scanValue[bool], fmt.Sprintf("SELECT EXISTS (SELECT 1 FROM %s t, %[1]s later WHERE t.id = ? AND later.id > t.id AND %s)", row.Table, same), row.Key)
}

// RemoveBadRow deletes a row that cannot be read. A session's loses only its list of files.
func (tx *Tx) RemoveBadRow(ctx context.Context, row BadRow) error {
	if row.Table == "sessions" {
		return tx.exec(ctx, "UPDATE sessions SET files = '[]' WHERE id = ?", row.Key)
	}
	return tx.exec(ctx, "DELETE FROM "+row.Table+" WHERE "+row.keyColumn+" = ?", row.Key)
}

// HasDigest reports whether a session has a digest of any version.
func (r Reader) HasDigest(ctx context.Context, s Record) (bool, error) {
	return one(ctx, r, scanValue[bool], "SELECT EXISTS (SELECT 1 FROM digests WHERE session = ?)", s.Row)
}

// Misfiled returns the memories whose columns say something else than they do.
func (r Reader) Misfiled(ctx context.Context) (misfiled []session.Memory, err error) {
	_, err = all(ctx, r, func(rows *sql.Rows) (bool, error) {
		var row, m session.Memory
		var data []byte
		err := rows.Scan(&row.ID, &row.Project, &row.Audience, &row.Status, &data)
		if err == nil && json.Unmarshal(data, &m) == nil && m.ID == row.ID && (m.Project != row.Project || m.Audience != row.Audience || m.Status != row.Status) {
			misfiled = append(misfiled, m)
		}
		return true, err
	}, "SELECT id, project, audience, status, memory FROM memories ORDER BY id")
	return misfiled, err
}

// Rewind has every transcript read from its start again, which adds only what the store lacks.
func (tx *Tx) Rewind(ctx context.Context) error {
	return tx.exec(ctx, "UPDATE transcripts SET size = 0, modified = 0, cursor = NULL, skipped = 0")
}

// BadVectors returns the sessions that have vectors which are not of their events, or not vectors at all.
func (r Reader) BadVectors(ctx context.Context) (sessions []int64, err error) {
	_, err = all(ctx, r, func(rows *sql.Rows) (bool, error) {
		var row int64
		var covered, events, dimensions int
		var data sql.RawBytes
		err := rows.Scan(&row, &covered, &events, &dimensions, &data)
		if (covered > events || !embed.Sound(data, dimensions, 1, covered)) && !slices.Contains(sessions, row) {
			sessions = append(sessions, row)
		}
		return true, err
	}, "SELECT v.session, v.last_seq, s.last_seq, v.dimensions, v.data FROM vectors v JOIN sessions s ON s.id = v.session")
	return sessions, err
}

// RemoveVectors has a session embedded again.
func (tx *Tx) RemoveVectors(ctx context.Context, s Record) error {
	return tx.exec(ctx, "DELETE FROM vectors WHERE session = ?", s.Row)
}

// BadTombstones returns those of secrets that cannot be read. One is enough to stop every import.
func (r Reader) BadTombstones(ctx context.Context) ([]Tombstone, error) {
	secrets, err := all(ctx, r, scanTombstone, "SELECT kind, mark FROM tombstones WHERE kind IN (?, ?)", OfSecret, OfWords)
	return slices.DeleteFunc(secrets, func(t Tombstone) bool { return t.check() == nil }), err
}

// RemoveTombstone deletes one.
func (tx *Tx) RemoveTombstone(ctx context.Context, t Tombstone) error {
	return tx.exec(ctx, "DELETE FROM tombstones WHERE kind = ? AND mark = ?", t.Kind, []byte(t.Mark))
}
