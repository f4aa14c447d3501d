package ingest

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Unstruck returns those of items that no strike covers. It is for lines about a work that are not from its outline.
func Unstruck(ctx context.Context, r store.Reader, w session.Work, items []session.Item) ([]session.Item, error) {
	strikes, err := r.Strikes(ctx, store.Everywhere())
	for _, strike := range strikes {
		if strike.Status != session.Restored {
			items = slices.DeleteFunc(items, StruckBy(strike, w))
		}
	}
	return items, err
}
