package store

import (
	"context"
	"database/sql"
	"time"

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

// IsDamaged reports whether it is one that [Tx.RestoreForgetting] refuses.
func (f Forgetting) IsDamaged() bool { return Tombstone{f.Kind, string(f.Mark)}.check() != nil }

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
	if err := (Tombstone{f.Kind, string(f.Mark)}).check(); err != nil {
		return err
	}
	if len(f.Key) > 0 {
		if err := tx.exec(ctx, "UPDATE tombstone_key SET key = ? WHERE NOT EXISTS (SELECT 1 FROM tombstones WHERE kind IN (?, ?))", f.Key, OfCopy, OfMemory); err != nil {
			return err
		}
	}
	return tx.exec(ctx, "INSERT INTO tombstones (kind, mark, time, pending) VALUES (?, ?, ?, FALSE) ON CONFLICT DO NOTHING", f.Kind, append([]byte{}, f.Mark...), toMillis(f.Time))
}

// Reinstate stores a tombstone that the store once had. With erase, what it names is to be erased again,
// but for a project or a contact if anything has been stored since: an erasure would take that too.
func (tx *Tx) Reinstate(ctx context.Context, f Forgetting, erase bool) error {
	err := tx.RestoreForgetting(ctx, f)
	if err == nil && erase && (f.Kind == OfProject || f.Kind == OfContact) {
		erase, err = one(ctx, tx.Reader, scanValue[bool], "SELECT NOT EXISTS (SELECT 1 FROM events WHERE time > ?)", toMillis(f.Time))
	}
	if err != nil {
		return err
	}
	return tx.exec(ctx, "UPDATE tombstones SET time = ?, pending = pending OR ? WHERE kind = ? AND mark = ?", toMillis(f.Time), erase, f.Kind, f.Mark)
}

// HasTombstones reports whether anything has been forgotten.
func (r Reader) HasTombstones(ctx context.Context) (bool, error) {
	return one(ctx, r, scanValue[bool], "SELECT EXISTS (SELECT 1 FROM tombstones)")
}

// HasContent reports whether the store has a session or a memory.
func (r Reader) HasContent(ctx context.Context) (bool, error) {
	return one(ctx, r, scanValue[bool], "SELECT EXISTS (SELECT 1 FROM sessions) OR EXISTS (SELECT 1 FROM memories)")
}

// RestoreEpisode adds an episode whatever the last says: after an erasure, a session's may say the same.
// It keeps the number that it had in another store, if it can, and returns the one that it got.
func (tx *Tx) RestoreEpisode(ctx context.Context, s Record, episode session.Episode, had int64) (number int64, err error) {
	number, err = one(ctx, tx.Reader, scanValue[int64], `INSERT INTO episodes (id, session, data) VALUES (
		CASE WHEN CAST(?1 AS BIGINT) BETWEEN 1 AND 1000000000 AND NOT EXISTS (SELECT 1 FROM episodes WHERE id = ?1 OR session = ?2 AND id > ?1)
		THEN ?1 ELSE (SELECT coalesce(max(id), 0) + 1 FROM episodes) END, ?2, ?3) RETURNING id`, had, s.Row, pack(episode))
	if err != nil {
		return 0, err
	}
	if tx.indexEpisode(number, episode); tx.Shared() {
		// PostgreSQL does not count on from a number that it was given.
		err = tx.exec(ctx, "SELECT setval(pg_get_serial_sequence('episodes', 'id'), max(id)) FROM episodes")
	}
	return number, err
}

// RestoreStrike adds a strike that the store lacks.
func (tx *Tx) RestoreStrike(ctx context.Context, s session.Strike) error {
	known, err := OrZero(one(ctx, tx.Reader, scanValue[string], "SELECT id FROM strikes WHERE id = ?", s.ID))
	if err != nil || known != "" {
		return err
	}
	return tx.SaveStrike(ctx, s)
}
