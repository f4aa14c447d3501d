package store

import (
	"context"
	"slices"

	"github.com/baton/baton/session"
)

// SaveCheckout records that a checkout is known as a project. Projects that
// share a checkout are aliases of each other.
func (tx *Tx) SaveCheckout(ctx context.Context, checkout, project, name string) error {
	return tx.exec(ctx, "INSERT INTO checkouts (checkout, project, name) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", checkout, project, name)
}

// RemoveCheckout undoes SaveCheckout for all of a checkout's projects.
func (tx *Tx) RemoveCheckout(ctx context.Context, checkout string) error {
	return tx.exec(ctx, "DELETE FROM checkouts WHERE checkout = ?", checkout)
}

// ScopeOf returns the owner's view of a project, given a checkout of it and its
// keys, the current one first. It includes the project's aliases, but not theirs:
// two projects that began as clones of one template stay apart.
func (r Reader) ScopeOf(ctx context.Context, checkout string, keys []string) (Scope, error) {
	if IsApart(ctx) {
		return Scope{Projects: []string{keys[0]}, Audience: session.OwnerOnly, Confined: true}, nil
	}
	aliases, err := all(ctx, r, scanValue[string],
		"SELECT project FROM checkouts WHERE checkout = ? OR checkout IN (SELECT checkout FROM checkouts WHERE project = ?)", checkout, keys[0])
	projects := slices.Concat(keys, aliases)
	slices.Sort(projects)
	return Scope{Projects: slices.Compact(projects), Audience: session.OwnerOnly}, err
}

// ProjectName returns a project's remote or folder.
func (r Reader) ProjectName(ctx context.Context, key string) (string, error) {
	return OrZero(one(ctx, r, scanValue[string], "SELECT name FROM checkouts WHERE project = ? ORDER BY checkout LIMIT 1", key))
}
