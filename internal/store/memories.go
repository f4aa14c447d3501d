package store

import (
	"context"
	"database/sql"

	"github.com/baton/baton/session"
)

// whereOrGlobal is like where, and also lets through the rows that belong to no one project.
func (s Scope) whereOrGlobal(table string) (condition string, args []any) {
	if !s.Confined {
		s.Projects = append([]string{""}, s.Projects...)
	}
	return s.where(table)
}

func scanJSON[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(inJSON{&value})
	return value, err
}

// Memories returns those that hold in a scope, newest first. With no status it returns them all.
func (r Reader) Memories(ctx context.Context, scope Scope, status session.MemoryStatus) ([]session.Memory, error) {
	condition, args := scope.whereOrGlobal("m")
	if status != "" {
		condition, args = condition+" AND m.status = ?", append(args, status)
	}
	return all(ctx, r, scanJSON[session.Memory], "SELECT memory FROM memories m WHERE "+condition+" ORDER BY changed DESC, id", args...)
}

// Memory returns the memory with an id.
func (r Reader) Memory(ctx context.Context, scope Scope, id string) (session.Memory, error) {
	condition, args := scope.whereOrGlobal("m")
	return one(ctx, r, scanJSON[session.Memory], "SELECT memory FROM memories m WHERE "+condition+" AND id = ?", append(args, id)...)
}

// SaveMemory adds a memory, or replaces the one with its id.
func (tx *Tx) SaveMemory(ctx context.Context, m session.Memory) error {
	if err := tx.touch(ctx, MemoryRecord, m.ID); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO memories (id, project, audience, status, changed, memory) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET project = excluded.project, audience = excluded.audience, status = excluded.status,
			changed = excluded.changed, memory = excluded.memory`,
		m.ID, m.Project, m.Audience, m.Status, max(toMillis(m.Proposed), toMillis(m.Reviewed)), toJSON(m))
}

// Strikes returns those of a scope, restored ones too, oldest first.
func (r Reader) Strikes(ctx context.Context, scope Scope) ([]session.Strike, error) {
	condition, args := scope.whereOrGlobal("k")
	return all(ctx, r, scanJSON[session.Strike], "SELECT strike FROM strikes k WHERE "+condition+" ORDER BY time, id", args...)
}

// SaveStrike adds a strike, or replaces the one with its id. Its sessions are to be outlined again, which is where it takes effect.
func (tx *Tx) SaveStrike(ctx context.Context, s session.Strike) error {
	if err := tx.touch(ctx, StrikeRecord, s.ID); err != nil {
		return err
	}
	for _, key := range s.Sessions {
		if err := tx.SetStage(ctx, key, Archived); err != nil {
			return err
		}
	}
	return tx.exec(ctx, `INSERT INTO strikes (id, project, audience, time, strike) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET strike = excluded.strike`, s.ID, s.Project, s.Audience, toMillis(s.Time), toJSON(s))
}

// ReviewOf returns a person's last review of a session's snapshots, which is empty if there has been none.
func (r Reader) ReviewOf(ctx context.Context, s Record) (session.Review, error) {
	return OrZero(one(ctx, r, scanJSON[session.Review], "SELECT review FROM reviews WHERE session = ?", s.Row))
}

// SaveReview replaces the review of a session's snapshots.
func (tx *Tx) SaveReview(ctx context.Context, s Record, review session.Review) error {
	if err := tx.TouchSession(ctx, s); err != nil {
		return err
	}
	return tx.exec(ctx, "INSERT INTO reviews (session, review) VALUES (?, ?) ON CONFLICT (session) DO UPDATE SET review = excluded.review", s.Row, toJSON(review))
}
