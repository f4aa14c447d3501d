package ingest

import (
	"cmp"
	"context"

	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// recordTold stores what an entry's session was given, if that session is kept and nothing has been forgotten since.
func (in *Ingester) recordTold(ctx context.Context, tx *store.Tx, e spool.Entry) error {
	if e.Told.Occasion == "" || in.pauses.Cover(e.Time) {
		return nil
	}
	era, err := tx.Era(ctx)
	if err != nil || e.Told.Text != "" && store.Era(e.Told.Era) != era {
		return err
	}
	s, err := store.OrZero(tx.Session(ctx, e.Session))
	if err != nil || s.Row == 0 {
		return err
	}
	g, err := in.graves(ctx, tx.Reader)
	if err != nil {
		return err
	}
	// A handoff also quotes git, which may still have a secret that was forgotten.
	given := session.Injection{
		Time: e.Time, Occasion: e.Told.Occasion, Project: in.places.keyOf(e), Audience: cmp.Or(e.Audience, session.OwnerOnly), Text: Clean(e.Told.Text),
	}
	g.Secrets.Hide(&given)
	return tx.SaveInjection(ctx, s, given)
}
