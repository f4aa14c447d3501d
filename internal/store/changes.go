package store

import (
	"context"
	"slices"
)

// Traces are what a change may have left in a session. Any one of them is enough.
type Traces struct {
	// Paths are files or folders that it edited, and "." is any file.
	Paths []string
	// Hashes and Subjects are those of commits that it made. A hash may be abbreviated.
	Hashes, Subjects []string
}

// SessionsWith returns the sessions that have one of the traces, newest first.
// A subagent is among them only if its parent, whose traces include its own, is not stored.
func (r Reader) SessionsWith(ctx context.Context, scope Scope, t Traces) ([]Record, error) {
	inScope, args := sessionsIn(scope)
	list := func(values []string) any { return toJSON(append([]string{}, values...)) }
	return r.records(ctx, inScope+`
		AND (s.parent = '' OR NOT EXISTS (SELECT 1 FROM sessions p WHERE p.native_id = s.parent AND p.agent = s.agent AND p.source = s.source))
		AND (EXISTS (SELECT 1 FROM json_each(s.files) f, json_each(?) p WHERE p.value = '.' OR instr(f.value || '/', p.value || '/') = 1)
			OR ? AND EXISTS (SELECT 1 FROM snapshots w, json_each(w.work ->> 'commits') c WHERE w.session = s.id AND (
				c.value ->> 'subject' IN (SELECT value FROM json_each(?))
				OR substr(c.value ->> 'hash', 1, 7) IN (SELECT substr(value, 1, 7) FROM json_each(?)))))
		ORDER BY s.ended DESC, s.id DESC`,
		slices.Concat(args, []any{list(t.Paths), len(t.Hashes)+len(t.Subjects) > 0, list(t.Subjects), list(t.Hashes)})...)
}
