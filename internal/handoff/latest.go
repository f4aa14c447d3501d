package handoff

import (
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// LatestSession returns the one that is meant when none is named: one that is running, or else
// the last. If the scope has none, the error is [store.ErrNotFound].
func LatestSession(ctx context.Context, r store.Reader, scope store.Scope, now time.Time) (store.Record, error) {
	const mostLookedAt = 20
	live, err := r.LiveSessions(ctx, scope, now.Add(-time.Hour))
	if err != nil {
		return store.Record{}, err
	}
	lines, err := r.Recent(ctx, scope, mostLookedAt)
	if err != nil {
		return store.Record{}, err
	}
	for _, s := range live {
		// A session that has only just started has no index line, and gives way to one that has.
		if len(lines) == 0 || slices.ContainsFunc(lines, func(line session.IndexLine) bool { return line.Key == s.Key }) {
			return s, nil
		}
	}
	if len(lines) == 0 {
		return store.Record{}, store.ErrNotFound
	}
	return r.Session(ctx, lines[0].Key)
}

// LatestBranch returns that of the latest work, for where there is no checkout to go by.
func LatestBranch(ctx context.Context, r store.Reader, scope store.Scope) (string, error) {
	works, err := r.Works(ctx, scope, store.WorkQuery{AtLeast: session.Discussed, Limit: 1})
	if len(works) == 0 {
		return "", err
	}
	return works[0].Branch, err
}
