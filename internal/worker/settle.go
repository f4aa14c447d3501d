package worker

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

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
	const perCommit = 128
	for chunk := range slices.Chunk(outlined, perCommit) {
		err := s.Update(ctx, func(tx *store.Tx) error {
			tx.RememberWorks()
			for _, record := range chunk {
				if err := handoff.Reindex(ctx, tx, record); err != nil {
					return err
				}
			}
			// A close reads only snapshots, which no other close changes.
			var closing errgroup.Group
			closing.SetLimit(runtime.GOMAXPROCS(0))
			for _, record := range chunk {
				if in.IsOver(record) {
					closing.Go(func() error { return handoff.Close(ctx, tx, record) })
				}
			}
			return closing.Wait()
		})
		if err != nil {
			return nil, err
		}
	}
	return places, handoff.SaveCopies(ctx, s.Reader, home, places, ended)
}
