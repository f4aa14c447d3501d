package ingest

import (
	"context"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// PostTold records what a hub has given a session, which was read from the store in an era.
// If something has been forgotten since, the text may have it, and is not kept.
func PostTold(ctx context.Context, tx *store.Tx, key session.Key, era store.Era, given session.Injection) error {
	if now, err := tx.Era(ctx); err != nil || now != era {
		return err
	}
	s, err := store.OrZero(tx.Session(ctx, key))
	if err != nil || s.Row == 0 {
		return err
	}
	given.Text = Clean(session.Inside(given.Text))
	return tx.SaveInjection(ctx, s, given)
}
