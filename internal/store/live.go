package store

import (
	"context"
	"time"
)

// LiveSessions returns the open sessions whose hooks have fired since a time, without subagents, the latest first.
func (r Reader) LiveSessions(ctx context.Context, scope Scope, since time.Time) ([]Record, error) {
	const heard = "(SELECT e.time FROM events e WHERE e.session = s.id AND e.kind = 'delta' ORDER BY e.seq DESC LIMIT 1)"
	condition, args := scope.where("s")
	return r.records(ctx, condition+" AND open AND parent = '' AND "+heard+" >= ? ORDER BY "+heard+" DESC, s.id", append(args, toMillis(since))...)
}
