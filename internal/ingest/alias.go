package ingest

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
)

// Alias has two projects share their history, by recording a checkout that was known under both keys.
func Alias(ctx context.Context, tx *store.Tx, p, old project.Project) error {
	if name, err := tx.ProjectName(ctx, old.Key); err != nil {
		return err
	} else if name == "" {
		return fmt.Errorf("no history is filed under %s", old.Name)
	}
	link := aliasOf(p, old)
	return errors.Join(tx.SaveCheckout(ctx, link, p.Key, Clean(p.Name)), tx.SaveCheckout(ctx, link, old.Key, Clean(old.Name)))
}

// Unalias undoes [Alias].
func Unalias(ctx context.Context, tx *store.Tx, p, old project.Project) error {
	return tx.RemoveCheckout(ctx, aliasOf(p, old))
}

func aliasOf(p, old project.Project) string { return "alias " + p.Key + " " + old.Key }
