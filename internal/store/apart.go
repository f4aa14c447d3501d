package store

import "context"

type apartKey struct{}

// KeepApart returns the context of work that is done for a hub's member. In it [Reader.ScopeOf] follows
// no alias and gives a confined scope, so that the pipeline, wherever it looks around, stays in one project.
func KeepApart(ctx context.Context) context.Context { return context.WithValue(ctx, apartKey{}, true) }

// IsApart reports whether a context is from [KeepApart].
func IsApart(ctx context.Context) bool { return ctx.Value(apartKey{}) != nil }
