package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// hashedMark opens an identity that is given as the store keeps it.
const hashedMark = "\x00#"

// HashedIdentity returns the Identity of an event of which only the stored hash is known, or "" for no hash.
func HashedIdentity(hash []byte) string {
	if len(hash) == 0 {
		return ""
	}
	return hashedMark + string(hash)
}

// Aliases returns the further ids of a session.
func (r Reader) Aliases(ctx context.Context, s Record) ([]string, error) {
	return all(ctx, r, scanValue[string], "SELECT native_id FROM aliases WHERE session = ? ORDER BY native_id", s.Row)
}

// Checkout says that a copy of a repository has been known as a project.
type Checkout struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	Name    string `json:"name"`
}

// Checkouts returns those of a scope's projects.
func (r Reader) Checkouts(ctx context.Context, scope Scope) ([]Checkout, error) {
	if scope.Audience != session.OwnerOnly {
		return nil, nil
	}
	condition, args := scope.where("c")
	return all(ctx, r, func(rows *sql.Rows) (c Checkout, err error) {
		err = rows.Scan(&c.ID, &c.Project, &c.Name)
		return c, err
	}, "SELECT checkout, project, name FROM checkouts c WHERE "+condition+" ORDER BY checkout, project", args...)
}

// Forgetting is a tombstone as it is exported.
type Forgetting struct {
	Kind TombstoneKind `json:"kind"`
	Mark []byte        `json:"mark"`
	Time time.Time     `json:"time"`
	// Key is that of a mark which is made from text with the store's key.
	Key []byte `json:"key,omitempty"`
}

// Forgettings returns every tombstone.
func (r Reader) Forgettings(ctx context.Context) ([]Forgetting, error) {
	return all(ctx, r, func(rows *sql.Rows) (f Forgetting, err error) {
		if err = rows.Scan(&f.Kind, &f.Mark, millis{&f.Time}, &f.Key); f.Kind != OfCopy && f.Kind != OfMemory {
			f.Key = nil
		}
		return f, err
	}, "SELECT kind, mark, time, key FROM tombstones, tombstone_key ORDER BY kind, mark")
}

// RestoreForgetting keeps out from now on what another store has forgotten. It takes over that store's key, if its own is unused.
func (tx *Tx) RestoreForgetting(ctx context.Context, f Forgetting) error {
	if f.Kind == OfSecret || f.Kind == OfWords {
		if _, err := redact.NewForgotten([][]byte{f.Mark}); err != nil {
			return err // it would fail every later import
		}
	}
	if len(f.Key) > 0 {
		if err := tx.exec(ctx, "UPDATE tombstone_key SET key = ? WHERE NOT EXISTS (SELECT 1 FROM tombstones WHERE kind IN (?, ?))", f.Key, OfCopy, OfMemory); err != nil {
			return err
		}
	}
	return tx.exec(ctx, "INSERT INTO tombstones (kind, mark, time, pending) VALUES (?, ?, ?, FALSE) ON CONFLICT DO NOTHING", f.Kind, append([]byte{}, f.Mark...), toMillis(f.Time))
}

// RestoreStrike adds a strike that the store lacks.
func (tx *Tx) RestoreStrike(ctx context.Context, s session.Strike) error {
	known, err := OrZero(one(ctx, tx.Reader, scanValue[string], "SELECT id FROM strikes WHERE id = ?", s.ID))
	if err != nil || known != "" {
		return err
	}
	return tx.SaveStrike(ctx, s)
}
