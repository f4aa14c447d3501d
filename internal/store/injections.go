package store

import (
	"context"
	"database/sql"

	"github.com/baton/baton/session"
)

// Injected is an injection with the row of the session that was given it.
type Injected struct {
	Session int64
	session.Injection
}

// SaveInjection records what a session was given. Recording it again changes nothing.
func (tx *Tx) SaveInjection(ctx context.Context, s Record, i session.Injection) error {
	return tx.exec(ctx, "INSERT INTO injections (session, time, occasion, project, audience, data) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
		s.Row, toMillis(i.Time), string(i.Occasion), i.Project, string(i.Audience), pack(i.Text))
}

// InjectionsOf returns what a session was given, oldest first.
func (r Reader) InjectionsOf(ctx context.Context, scope Scope, s Record) ([]Injected, error) {
	return r.injections(ctx, scope, "i.session = ?", s.Row)
}

// Injections returns what any session was given, oldest first.
func (r Reader) Injections(ctx context.Context, scope Scope) ([]Injected, error) {
	return r.injections(ctx, scope, "TRUE")
}

func (r Reader) injections(ctx context.Context, scope Scope, condition string, args ...any) ([]Injected, error) {
	inScope, more := scope.where("i")
	return all(ctx, r, func(rows *sql.Rows) (i Injected, err error) {
		err = rows.Scan(&i.Session, millis{&i.Time}, &i.Occasion, &i.Project, &i.Audience, packed{&i.Text})
		return i, err
	}, "SELECT i.session, i.time, i.occasion, i.project, i.audience, i.data FROM injections i WHERE "+condition+" AND "+inScope+
		" ORDER BY i.time, i.session, i.occasion", append(args, more...)...)
}

// RemoveInjection deletes one from the record.
func (er *Eraser) RemoveInjection(ctx context.Context, i Injected) error {
	return er.exec(ctx, "DELETE FROM injections WHERE session = ? AND time = ? AND occasion = ?", i.Session, toMillis(i.Time), string(i.Occasion))
}
