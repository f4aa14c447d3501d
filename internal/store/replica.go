package store

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"strconv"

	"github.com/baton/baton/session"
)

// Fact reads what the replica has noted under a name into value. It leaves value as it is if there is nothing.
func (r Reader) Fact(ctx context.Context, name string, value any) error {
	_, err := all(ctx, r, func(rows *sql.Rows) (bool, error) { return true, rows.Scan(inJSON{value}) }, "SELECT value FROM replica WHERE name = ?", name)
	return err
}

// SaveFact notes something that holds no text of any session. From the first on, the store keeps track of what is unsent.
func (tx *Tx) SaveFact(ctx context.Context, name string, value any) error {
	return tx.exec(ctx, "INSERT INTO replica (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value", name, toJSON(value))
}

// Unpair deletes what device sync keeps for itself, but for the erasures that it has yet to publish. What has arrived stays, and all that is a team's.
func (tx *Tx) Unpair(ctx context.Context) error {
	return errors.Join(tx.exec(ctx, "DELETE FROM replica WHERE name NOT IN (?, ?)", TeamFact, HubFact),
		tx.exec(ctx, "DELETE FROM unsent WHERE kind NOT IN (?, ?) AND NOT EXISTS (SELECT 1 FROM replica)", ErasureRecord, RetractionRecord),
		tx.exec(ctx, "DELETE FROM records WHERE link IN (SELECT id FROM links WHERE NOT "+ofTeam+")"), tx.exec(ctx, "DELETE FROM links WHERE NOT "+ofTeam))
}

// touch notes a change for the next sync, if there is anyone to sync with.
func (tx *Tx) touch(ctx context.Context, kind RecordKind, subject string) error {
	return tx.exec(ctx, "INSERT INTO unsent (kind, subject) SELECT ?, ? WHERE EXISTS (SELECT 1 FROM replica) ON CONFLICT DO NOTHING", kind, subject)
}

// TouchSession has the next sync look at a session.
func (tx *Tx) TouchSession(ctx context.Context, s Record) error {
	return tx.touch(ctx, ReportRecord, strconv.FormatInt(s.Row, 10))
}

// TouchAll has the next sync look at every memory, strike and session.
func (tx *Tx) TouchAll(ctx context.Context) error {
	return tx.exec(ctx, `INSERT INTO unsent (kind, subject) SELECT * FROM (SELECT ?, id FROM memories UNION ALL SELECT ?, id FROM strikes
		UNION ALL SELECT ?, CAST(id AS TEXT) FROM sessions) everything WHERE TRUE ON CONFLICT DO NOTHING`, MemoryRecord, StrikeRecord, ReportRecord)
}

// Unsent returns up to limit of the subjects of one kind that have changed. A session's is its row.
func (r Reader) Unsent(ctx context.Context, kind RecordKind, limit int) ([]string, error) {
	return all(ctx, r, scanValue[string], "SELECT subject FROM unsent WHERE kind = ? ORDER BY subject LIMIT ?", kind, limit)
}

// Unsettled reports whether anything is unsent, unapplied, or not yet outlined.
func (r Reader) Unsettled(ctx context.Context, paired bool) (bool, error) {
	if unsent, err := r.HasUnsent(ctx, paired); err != nil || unsent {
		return unsent, err
	}
	return one(ctx, r, scanValue[bool], "SELECT EXISTS (SELECT 1 FROM links WHERE NOT applied) OR EXISTS (SELECT 1 FROM sessions WHERE stage > 0 AND stage = ?)", Archived)
}

// SetSent takes subjects off the list of what has changed.
func (tx *Tx) SetSent(ctx context.Context, kind RecordKind, subjects []string) error {
	return tx.exec(ctx, "DELETE FROM unsent WHERE kind = ? AND subject IN (SELECT value FROM json_each(?))", kind, toJSON(subjects))
}

// MemoriesNamed returns those of some ids that there are.
func (r Reader) MemoriesNamed(ctx context.Context, ids []string) ([]session.Memory, error) {
	return all(ctx, r, scanJSON[session.Memory], "SELECT memory FROM memories WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id", toJSON(ids))
}

// StrikesNamed returns those of some ids that there are.
func (r Reader) StrikesNamed(ctx context.Context, ids []string) ([]session.Strike, error) {
	return all(ctx, r, scanJSON[session.Strike], "SELECT strike FROM strikes WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id", toJSON(ids))
}

// Withdraw deletes a memory or a strike that only a revoked device stood for.
func (tx *Tx) Withdraw(ctx context.Context, kind RecordKind, id string) error {
	if kind == MemoryRecord {
		return tx.exec(ctx, "DELETE FROM memories WHERE id = ? AND status <> ?", id, session.Proposed)
	}
	strikes, err := tx.StrikesNamed(ctx, []string{id})
	for _, s := range strikes {
		err = errors.Join(err, tx.SaveStrike(ctx, s)) // which has its sessions outlined again
	}
	return errors.Join(err, tx.exec(ctx, "DELETE FROM strikes WHERE id = ?", id))
}

// SubjectOf returns what records call a session.
func SubjectOf(key session.Key) string { return hex.EncodeToString(identityOf(key, key.ID)) }

// IsReported reports whether all that is here of a session is what another device has said of it.
func (r Record) IsReported() bool { return r.Device != "" && r.LastSeq == 0 }

// Reports returns what other devices have said of a session, one for each of its projects.
func (r Reader) Reports(ctx context.Context, s Record) ([]session.Report, error) {
	return all(ctx, r, scanPacked[session.Report], "SELECT data FROM reports WHERE session = ? ORDER BY project", s.Row)
}

// SaveReport replaces the report of a session in a project with a later one, and has the session outlined again.
func (tx *Tx) SaveReport(ctx context.Context, s Record, report session.Report) error {
	return errors.Join(tx.SetStage(ctx, s.Key, Archived), tx.exec(ctx, `INSERT INTO reports (session, project, record, data) VALUES (?, ?, ?, ?)
		ON CONFLICT (session, project) DO UPDATE SET record = excluded.record, data = excluded.data`, s.Row, report.Whole.Project, report.Record, pack(report)))
}

// Reported says which record a report came in.
type Reported struct {
	Session      int64
	Project, Sum string
}

// AllReported returns one for each report.
func (r Reader) AllReported(ctx context.Context) ([]Reported, error) {
	return all(ctx, r, func(rows *sql.Rows) (p Reported, err error) {
		err = rows.Scan(&p.Session, &p.Project, &p.Sum)
		return p, err
	}, "SELECT session, project, record FROM reports ORDER BY session, project")
}

// WithdrawReport deletes a report that only a revoked device stood for, with the log and the episode that came of it.
func (tx *Tx) WithdrawReport(ctx context.Context, p Reported) error {
	s, err := tx.SessionAt(ctx, p.Session)
	if err == nil && s.LastSeq == 0 {
		err = errors.Join(tx.exec(ctx, "DELETE FROM log WHERE session = ?", s.Row), tx.AppendEpisode(ctx, s, session.Episode{}))
	}
	return errors.Join(err, tx.SetStage(ctx, s.Key, Archived), tx.exec(ctx, "DELETE FROM reports WHERE session = ? AND project = ?", s.Row, p.Project))
}
