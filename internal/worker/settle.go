package worker

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// settle takes sessions with new events through their remaining stages, and returns where they worked.
func settle(ctx context.Context, s *store.Store, in *ingest.Ingester, home config.Home, ended bool) ([]session.Place, error) {
	places, err := in.Outline(ctx)
	if err != nil {
		return nil, err
	}
	outlined, err := s.SessionsAt(ctx, store.Outlined)
	if err != nil {
		return nil, err
	}
	// Sessions that are closed together share the reading of what came before them.
	slices.SortStableFunc(outlined, func(a, b store.Record) int { return strings.Compare(a.Project, b.Project) })
	const perCommit = 128
	for chunk := range slices.Chunk(outlined, perCommit) {
		if err := s.Update(ctx, func(tx *store.Tx) error { return handoff.Settle(ctx, tx, chunk, in.IsOver) }); err != nil {
			return nil, err
		}
		if len(outlined) > perCommit {
			s.CheckpointAside()
		}
	}
	return places, handoff.SaveCopies(ctx, s.Reader, home, places, ended)
}
