package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/baton/baton/session"
)

// Receipt records that a member's write has been stored, so that its retry is not.
type Receipt struct {
	// ID is a hash of what the write is known by, and Request one of all that it asked for.
	ID, Request string
	// Subject names what came of it.
	Subject string
	Expires time.Time
}

// Receipt returns the one with an id, unless it has expired.
func (r Reader) Receipt(ctx context.Context, id string, now time.Time) (Receipt, error) {
	return one(ctx, r, func(rows *sql.Rows) (p Receipt, err error) {
		err = rows.Scan(&p.ID, &p.Request, &p.Subject, millis{&p.Expires})
		return p, err
	}, "SELECT id, request, subject, expires FROM receipts WHERE id = ? AND expires > ?", id, toMillis(now))
}

// SaveReceipt adds or replaces a receipt, and deletes those that have expired.
func (tx *Tx) SaveReceipt(ctx context.Context, p Receipt, now time.Time) error {
	return errors.Join(tx.exec(ctx, "DELETE FROM receipts WHERE expires <= ?", toMillis(now)),
		tx.exec(ctx, `INSERT INTO receipts (id, request, subject, expires) VALUES (?, ?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET request = excluded.request, subject = excluded.subject, expires = excluded.expires`,
			p.ID, p.Request, p.Subject, toMillis(p.Expires)))
}

// LastSessionFrom returns the last session that began with key's agent and source, and an id that starts with key's.
func (r Reader) LastSessionFrom(ctx context.Context, key session.Key) (Record, error) {
	return one(ctx, r, scanRecord, "SELECT "+recordColumns+" FROM sessions s WHERE native_id >= ? AND native_id < ? AND agent = ? AND source = ? ORDER BY id DESC LIMIT 1",
		key.ID, key.ID+"\U0010FFFF", key.Agent, key.Source)
}
