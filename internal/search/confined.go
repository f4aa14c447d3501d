package search

import (
	"context"
	"maps"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
)

// Stored returns the searcher of a project that has no checkout here. It reads the scope's part of the store, and no folder.
func Stored(r store.Reader, env config.Env, scope store.Scope, p project.Project) (Searcher, error) {
	s, err := asSet(r, env)
	s.Project, s.Here, s.Reach, s.Home = p, scope, OwnProject, ""
	return s, err
}

// confine leaves the ranker only the sessions of a member's scope, and counts those as the whole history.
// Otherwise the order of the hits would tell how common a word is in projects that they may not read.
func (k *ranker) confine(ctx context.Context, r store.Reader, scope store.Scope) error {
	spans, err := r.Spans(ctx, scope, store.Filter{}, k.sessionRows())
	within := map[int64]bool{}
	for _, span := range spans {
		within[span.Row] = true
		k.totals.Sessions, k.totals.Documents, k.totals.Words = k.totals.Sessions+1, k.totals.Documents+span.LastSeq, k.totals.Words+span.Words
	}
	maps.DeleteFunc(k.sessions, func(row int64, _ *matches) bool { return !within[row] })
	return err
}

// ranks reports whether any of some postings are of a session that is being ranked.
func (k *ranker) ranks(postings []byte) bool {
	for run := range index.Runs(postings) {
		if row, isEpisode := store.StreamOwner(run.Stream); !isEpisode && k.sessions[row] != nil {
			return true
		}
	}
	return false
}
