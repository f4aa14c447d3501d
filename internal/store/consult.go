package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/baton/baton/session"
)

// Consultation returns the live consultation with an id.
func (r Reader) Consultation(ctx context.Context, scope Scope, id string) (session.Consultation, error) {
	condition, args := scope.where("c")
	return one(ctx, r, scanJSON[session.Consultation], "SELECT consultation FROM consultations c WHERE "+condition+" AND id = ?", append(args, id)...)
}

// Consultations returns the live consultations that were last active no later than until, the latest first.
func (r Reader) Consultations(ctx context.Context, scope Scope, until time.Time) ([]session.Consultation, error) {
	condition, args := scope.where("c")
	if !until.IsZero() {
		condition, args = condition+" AND active <= ?", append(args, toMillis(until))
	}
	return all(ctx, r, scanJSON[session.Consultation], "SELECT consultation FROM consultations c WHERE "+condition+" ORDER BY active DESC, id", args...)
}

// SaveConsultation adds or replaces a live consultation.
func (tx *Tx) SaveConsultation(ctx context.Context, c session.Consultation) error {
	return tx.exec(ctx, `INSERT INTO consultations (id, project, audience, active, consultation) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET active = excluded.active, consultation = excluded.consultation`,
		c.ID, c.Project, c.Audience, toMillis(c.Active), toJSON(c))
}

// DeleteConsultation removes one from among the live.
func (tx *Tx) DeleteConsultation(ctx context.Context, id string) error {
	return tx.exec(ctx, "DELETE FROM consultations WHERE id = ?", id)
}

// AddMemo records a decision or a message, unless the very same is there.
func (tx *Tx) AddMemo(ctx context.Context, m session.Memo) error {
	return tx.exec(ctx, `INSERT INTO memos (project, audience, role, recipient, memo)
		SELECT ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM memos WHERE memo = ?)`, m.Project, m.Audience, m.Role, m.To, toJSON(m), toJSON(m))
}

// Decisions returns a role's last decisions, the latest first.
func (r Reader) Decisions(ctx context.Context, scope Scope, role string, limit int) ([]session.Memo, error) {
	return r.memos(ctx, scope, "recipient = '' AND role = ?", role, limit)
}

// Messages returns the last messages to or from a role, the latest first.
func (r Reader) Messages(ctx context.Context, scope Scope, role string, limit int) ([]session.Memo, error) {
	return r.memos(ctx, scope, "recipient <> '' AND ? IN (role, recipient)", role, limit)
}

func (r Reader) memos(ctx context.Context, scope Scope, ofRole, role string, limit int) ([]session.Memo, error) {
	condition, args := scope.where("m")
	return all(ctx, r, scanJSON[session.Memo], "SELECT memo FROM memos m WHERE "+condition+" AND "+ofRole+" ORDER BY id DESC LIMIT ?", append(args, role, limit)...)
}

// StoredMemo is a memo's row.
type StoredMemo struct {
	Row int64
	session.Memo
}

// Memos returns those of every role, oldest first.
func (r Reader) Memos(ctx context.Context, scope Scope) ([]StoredMemo, error) {
	condition, args := scope.where("m")
	return all(ctx, r, func(rows *sql.Rows) (m StoredMemo, err error) {
		err = rows.Scan(&m.Row, inJSON{&m.Memo})
		return m, err
	}, "SELECT id, memo FROM memos m WHERE "+condition+" ORDER BY id", args...)
}

// RemoveMemo deletes a memo.
func (er *Eraser) RemoveMemo(ctx context.Context, row int64) error {
	return er.exec(ctx, "DELETE FROM memos WHERE id = ?", row)
}
