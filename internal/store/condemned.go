package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/baton/baton/session"
)

// These find what an erasure is to take, and what rests on that.

// PositionsOf returns the events that a tombstone of an event, a project or a contact names.
func (r Reader) PositionsOf(ctx context.Context, t Tombstone) ([]Position, error) {
	if t.Kind == OfContact {
		return r.positionsOfContact(ctx, t)
	}
	condition, mark := "identity = ?", any([]byte(t.Mark))
	if t.Kind == OfProject {
		condition, mark = "project = ?", t.Mark
	}
	return all(ctx, r, func(rows *sql.Rows) (p Position, err error) {
		err = rows.Scan(&p[0], &p[1])
		return p, err
	}, "SELECT session, seq FROM events WHERE "+condition+" ORDER BY session, seq", mark)
}

// Grep calls visit for each event in the archive, retracted or not, whose JSON passes a test.
func (r Reader) Grep(ctx context.Context, holds func(string) bool, visit func(row int64, e session.Event)) error {
	_, err := all(ctx, r, func(rows *sql.Rows) (row int64, err error) {
		var data sql.RawBytes
		if err := rows.Scan(&row, &data); err != nil {
			return row, err
		}
		lines, err := decompress([]byte(data))
		if err != nil || !holds(string(lines)) {
			return row, err
		}
		for line := range bytes.Lines(lines) {
			var e session.Event
			if err := json.Unmarshal(line, &e); err != nil {
				return row, err
			}
			visit(row, e)
		}
		return row, nil
	}, "SELECT session, data FROM blocks ORDER BY session, last_seq")
	return err
}

// Relayed returns the sessions whose index lines may tell of other sessions: those
// that took up earlier work since a time, and those whose outcome has one of some refs.
func (r Reader) Relayed(ctx context.Context, scope Scope, since time.Time, refs []string) ([]Record, error) {
	condition, args := scope.where("w")
	return r.records(ctx, `s.id IN (SELECT w.session FROM snapshots w JOIN sessions o ON o.id = w.session WHERE `+condition+` AND (
		w.ended >= ? AND w.work ->> 'continues' IS NOT NULL AND w.work ->> 'objective' <> o.objective
		OR w.work ->> 'cut_off' IS NOT NULL AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(o.outcome, value) > 0))) ORDER BY s.ended, s.id`,
		append(args, toMillis(since), toJSON(refs))...)
}

// Logged is an entry of the log with its row.
type Logged struct {
	Row int64
	session.LogEntry
}

// LogSince returns the snapshots of work that ended at a time or later, in the order they were logged.
func (r Reader) LogSince(ctx context.Context, scope Scope, since time.Time) ([]Logged, error) {
	condition, args := scope.where("log")
	return all(ctx, r, func(rows *sql.Rows) (l Logged, err error) {
		err = rows.Scan(&l.Row, packed{&l.LogEntry})
		return l, err
	}, "SELECT id, data FROM log WHERE "+condition+" AND ended >= ? ORDER BY id", append(args, toMillis(since))...)
}

// Unlog takes an entry out of the log.
func (tx *Tx) Unlog(ctx context.Context, l Logged) error {
	return tx.exec(ctx, "DELETE FROM log WHERE id = ?", l.Row)
}

// EpisodeNumbers returns the numbers of a session's episodes, oldest first.
func (r Reader) EpisodeNumbers(ctx context.Context, s Record) ([]int64, error) {
	return all(ctx, r, scanValue[int64], "SELECT id FROM episodes WHERE session = ? ORDER BY id", s.Row)
}

// ProjectsCalled returns the keys of the projects with history that have name for their key, remote or folder.
func (r Reader) ProjectsCalled(ctx context.Context, name string) ([]string, error) {
	return all(ctx, r, scanValue[string], `SELECT project FROM checkouts WHERE ?1 IN (project, name)
		UNION SELECT project FROM sessions WHERE project = ?1 UNION SELECT project FROM memories WHERE project = ?1 ORDER BY 1`, name)
}

// TranscriptsRead returns the path and agent of every file that has been read.
func (r Reader) TranscriptsRead(ctx context.Context) ([]Transcript, error) {
	return all(ctx, r, func(rows *sql.Rows) (t Transcript, err error) {
		err = rows.Scan(&t.Path, &t.Agent)
		return t, err
	}, "SELECT path, agent FROM transcripts ORDER BY path")
}

// ProjectsOf returns the projects that a session has events in, or has been reported in by another device.
func (r Reader) ProjectsOf(ctx context.Context, s Record) ([]string, error) {
	return all(ctx, r, scanValue[string], "SELECT project FROM events WHERE session = ?1 AND project <> '' UNION SELECT project FROM reports WHERE session = ?1 ORDER BY 1", s.Row)
}

// Forks returns the sessions that began with the history of one.
func (r Reader) Forks(ctx context.Context, original session.Key) ([]Record, error) {
	return r.records(ctx, "fork_of = ? AND agent = ? AND source = ? ORDER BY id", original.ID, original.Agent, original.Source)
}
