package store

import "context"

type apartKey struct{}

// KeepApart returns the context of work that is done for a hub's member. In it [Reader.ScopeOf] follows
// no alias and gives a confined scope, so that the pipeline, wherever it looks around, stays in one project.
func KeepApart(ctx context.Context) context.Context { return context.WithValue(ctx, apartKey{}, true) }

// IsApart reports whether a context is from [KeepApart].
func IsApart(ctx context.Context) bool { return ctx.Value(apartKey{}) != nil }

// wholly narrows a condition on sessions, for a confined scope, to those that did no work outside it.
// A session's title, index line and episode tell of all its projects at once.
func (s Scope) wholly(condition string, args []any) (string, []any) {
	if !s.Confined || s.AllProjects {
		return condition, args
	}
	inside, more := s.where("x")
	return condition + " AND NOT EXISTS (SELECT 1 FROM snapshots x WHERE x.session = s.id AND NOT (" + inside + "))", append(args, more...)
}
