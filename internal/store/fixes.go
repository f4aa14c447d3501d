package store

import (
	"context"
	"database/sql"

	"github.com/baton/baton/session"
)

// SaveFixes replaces a session's fixes.
func (tx *Tx) SaveFixes(ctx context.Context, s Record, fixes []session.Fix) error {
	err := tx.exec(ctx, "DELETE FROM fixes WHERE session = ?", s.Row)
	for _, f := range fixes {
		if err == nil {
			err = tx.exec(ctx, "INSERT INTO fixes (session, project, audience, signature, time, fix) VALUES (?, ?, ?, ?, ?, ?)",
				s.Row, f.Project, f.Audience, f.Signature, toMillis(f.Time), toJSON(f))
		}
	}
	return err
}

// PastFix is a fix with its session.
type PastFix struct {
	session.Fix
	Session Record
}

// Fixes returns the ends that an error has come to, the latest first.
func (r Reader) Fixes(ctx context.Context, scope Scope, signature string) ([]PastFix, error) {
	condition, args := scope.where("f")
	return all(ctx, r, func(rows *sql.Rows) (f PastFix, err error) {
		err = rows.Scan(append(f.Session.fields(), inJSON{&f.Fix})...)
		return f, err
	}, "SELECT "+recordColumns+", f.fix FROM fixes f JOIN sessions s ON s.id = f.session WHERE "+condition+
		" AND f.signature = ? AND NOT s.dropped ORDER BY f.time DESC, f.session, f.fix", append(args, signature)...)
}
