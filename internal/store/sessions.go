package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/baton/baton/session"
)

// Record is a session's row.
type Record struct {
	// Row is 0 until the session is saved.
	Row int64
	session.Session
	Project string
	// Audience is that of all its turns, or [session.Unknown] if they differ.
	Audience session.Audience
	// Transcript is the file that the session was last seen in.
	Transcript string
	LastSeq    int
	// Open is set from a session's first hook until its last.
	Open    bool
	Stage   Stage
	Dropped bool
}

// Stage says what is left to do about a session's latest events. It is stored
// with them, so that a crash leaves nothing half done for good.
type Stage int

// The stages, last first.
const (
	Closed   Stage = iota // its episode and log entries are written
	Outlined              // its snapshots and index line are current
	Archived              // its events are stored
)

const recordColumns = `s.id, s.agent, s.source, s.native_id, s.parent, s.fork_of, s.title, s.scripted, s.began, s.ended,
	s.project, s.audience, s.transcript, s.last_seq, s.open, s.stage, s.dropped,
	s.conversation, s.chat_type, s.channel, s.chat_name, s.cost, s.archived, s.device, s.reviewer`

func (r *Record) fields() []any {
	return []any{
		&r.Row, &r.Agent, &r.Source, &r.ID, &r.Parent, &r.ForkOf, &r.Title, &r.Scripted,
		millis{&r.Began},
		millis{&r.Ended},
		&r.Project, &r.Audience, &r.Transcript, &r.LastSeq, &r.Open, &r.Stage, &r.Dropped,
		&r.Conversation, &r.Type, &r.Channel, &r.Name, &r.Cost, &r.Archived, &r.Device, &r.Reviewer,
	}
}

func scanRecord(rows *sql.Rows) (r Record, err error) {
	err = rows.Scan(r.fields()...)
	return r, err
}

func (r Reader) records(ctx context.Context, condition string, args ...any) ([]Record, error) {
	return all(ctx, r, scanRecord, "SELECT "+recordColumns+" FROM sessions s WHERE "+condition, args...)
}

// sessionsIn is a condition on sessions: those that are in scope, or worked there.
func sessionsIn(scope Scope) (condition string, args []any) {
	own, args := scope.where("s")
	if scope.AllProjects && scope.Audience == session.OwnerOnly {
		return own, args
	}
	worked, more := scope.where("w")
	return scope.wholly("s.id IN (SELECT s.id FROM sessions s WHERE "+own+" UNION SELECT w.session FROM snapshots w WHERE "+worked+")", append(args, more...))
}

// eachSessionIn is like sessionsIn, for a query that picks a few by other means: it does not list the whole scope first.
func eachSessionIn(scope Scope) (condition string, args []any) {
	own, args := scope.where("s")
	worked, more := scope.where("w")
	return scope.wholly("("+own+" OR EXISTS (SELECT 1 FROM snapshots w WHERE w.session = s.id AND "+worked+"))", append(args, more...))
}

// Session returns the session with that key.
func (r Reader) Session(ctx context.Context, key session.Key) (Record, error) {
	return one(ctx, r, scanRecord, "SELECT "+recordColumns+" FROM sessions s WHERE native_id = ? AND agent = ? AND source = ?",
		key.ID, key.Agent, key.Source)
}

// SessionsNamed returns the sessions whose ids or aliases start with prefix, newest first.
func (r Reader) SessionsNamed(ctx context.Context, scope Scope, prefix string) ([]Record, error) {
	condition, args := sessionsIn(scope)
	const named = " WHERE native_id >= ? AND native_id < ?"
	last := prefix + "\U0010FFFF"
	return r.records(ctx, condition+" AND s.id IN (SELECT id FROM sessions"+named+" UNION SELECT session FROM aliases"+named+") ORDER BY ended DESC, id",
		append(args, prefix, last, prefix, last)...)
}

// Sessions returns all sessions, subagents too, oldest first.
func (r Reader) Sessions(ctx context.Context, scope Scope) ([]Record, error) {
	condition, args := sessionsIn(scope)
	return r.records(ctx, condition+" ORDER BY began, id", args...)
}

// Subagents returns the sessions that parent started.
func (r Reader) Subagents(ctx context.Context, parent session.Key) ([]Record, error) {
	return r.records(ctx, "parent <> '' AND parent = ? AND agent = ? AND source = ? ORDER BY began, id", parent.ID, parent.Agent, parent.Source)
}

// OpenSessions returns the sessions whose end hook has not fired.
func (r Reader) OpenSessions(ctx context.Context, scope Scope) ([]Record, error) {
	condition, args := scope.where("s")
	return r.records(ctx, condition+" AND open ORDER BY project, id", args...)
}

// SessionsAt returns the sessions at a stage other than Closed, oldest first.
func (r Reader) SessionsAt(ctx context.Context, stage Stage) ([]Record, error) {
	return r.records(ctx, "stage > 0 AND stage = ? ORDER BY ended, id", stage)
}

// SaveSession writes a record, and sets its Row. Advice is generated text, so a consultation starts out of handoffs.
func (tx *Tx) SaveSession(ctx context.Context, r *Record) (err error) {
	r.Row, err = one(ctx, tx.Reader, scanValue[int64], `
		INSERT INTO sessions (agent, source, native_id, parent, fork_of, title, scripted, began, ended,
			project, audience, transcript, last_seq, open, stage, conversation, chat_type, channel, chat_name, cost, archived, dropped)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (native_id, agent, source) DO UPDATE SET
			parent = excluded.parent, fork_of = excluded.fork_of, title = excluded.title, scripted = excluded.scripted,
			began = excluded.began, ended = excluded.ended, project = excluded.project, audience = excluded.audience,
			transcript = excluded.transcript, last_seq = excluded.last_seq, open = excluded.open, stage = excluded.stage,
			conversation = excluded.conversation, chat_type = excluded.chat_type, channel = excluded.channel,
			chat_name = excluded.chat_name, cost = excluded.cost, archived = excluded.archived
		RETURNING id`,
		r.Agent, r.Source, r.ID, r.Parent, r.ForkOf, r.Title, r.Scripted, toMillis(r.Began), toMillis(r.Ended),
		r.Project, r.Audience, r.Transcript, r.LastSeq, r.Open, r.Stage,
		r.Conversation, r.Type, r.Channel, r.Name, r.Cost, r.Archived, r.Agent == session.ConsultAgent)
	return err
}

// SetStage moves a session to a stage. It does nothing if there is no such session.
func (tx *Tx) SetStage(ctx context.Context, key session.Key, stage Stage) error {
	return tx.exec(ctx, "UPDATE sessions SET stage = ? WHERE native_id = ? AND agent = ? AND source = ?", stage, key.ID, key.Agent, key.Source)
}

// SetDropped takes a session out of handoffs, or puts it back.
func (tx *Tx) SetDropped(ctx context.Context, r Record, dropped bool) error {
	return errors.Join(tx.exec(ctx, "UPDATE sessions SET dropped = ? WHERE id = ?", dropped, r.Row), tx.TouchSession(ctx, r))
}

// GiveUpOn stops waiting for the end hooks of sessions that have been silent since before.
func (tx *Tx) GiveUpOn(ctx context.Context, scope Scope, before time.Time) error {
	condition, args := scope.where("sessions")
	return tx.exec(ctx, "UPDATE sessions SET open = FALSE WHERE "+condition+" AND open AND ended < ?", append(args, toMillis(before))...)
}

// Digest reads a session's fold into state. One of another version is ErrNotFound.
func (r Reader) Digest(ctx context.Context, s Record, version string, state any) error {
	_, err := one(ctx, r, func(rows *sql.Rows) (bool, error) { return true, rows.Scan(packed{state}) },
		"SELECT data FROM digests WHERE session = ? AND version = ?", s.Row, version)
	return err
}

// SaveDigest replaces a session's fold.
func (tx *Tx) SaveDigest(ctx context.Context, s Record, version string, state any) error {
	return tx.exec(ctx, `INSERT INTO digests (session, version, data) VALUES (?, ?, ?)
		ON CONFLICT (session) DO UPDATE SET version = excluded.version, data = excluded.data`, s.Row, version, pack(state))
}
