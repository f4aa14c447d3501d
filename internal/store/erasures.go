package store

import (
	"context"
	"errors"
)

// fate says what an erasure does to a table.
type fate int

const (
	// holdsNoText is for a table with nothing in it that was said, or that names a place.
	holdsNoText fate = iota
	// withSession deletes, by the column "session", the rows of a session that is forgotten whole.
	withSession
	// withAnyLoss also deletes those of a session that has lost a message or a secret. It suits what can be made again.
	withAnyLoss
	// byHand is for a table that package forget goes through itself.
	byHand
)

// fates is where each table gets erased. A test fails for one that is not here.
func fates() map[string]fate {
	return map[string]fate{
		"erasures":      holdsNoText,
		"replica":       holdsNoText,
		"unsent":        holdsNoText,
		"links":         holdsNoText,
		"members":       holdsNoText, // but for the names that whoever runs the hub has given
		"receipts":      holdsNoText,
		"hooks":         holdsNoText,
		"tombstone_key": holdsNoText,
		"segments":      holdsNoText,
		"tombstones":    holdsNoText,
		"baton_version": holdsNoText,
		"totals":        holdsNoText,
		"aliases":       withSession,
		"blocks":        withSession,
		"episodes":      withSession,
		"events":        withSession,
		"injections":    withSession, // package forget finds those that quote it
		"log":           withSession,
		"snapshots":     withSession,
		"vectors":       withSession,
		"compressions":  withAnyLoss,
		"digests":       withAnyLoss,
		"fixes":         withAnyLoss,
		"remnants":      withAnyLoss,
		"reports":       withAnyLoss,
		"reviews":       withAnyLoss,
		"checkouts":     byHand,
		"consultations": byHand,
		"documents":     byHand,
		"embeddings":    byHand,
		"memos":         byHand,
		"memories":      byHand,
		"pages":         byHand,
		"records":       byHand,
		"sessions":      byHand,
		"strikes":       byHand,
		"transcripts":   byHand,
	}
}

// Era counts the erasures that a store has been through.
type Era int64

// ErrErased is returned by [Store.UpdateSince] when what the caller read may have been forgotten since.
var ErrErased = errors.New("something was forgotten meanwhile")

// Era returns the present one. Whoever reads text and later writes what came of it,
// without the worker's lock, asks for it before reading, and writes with [Store.UpdateSince].
func (r Reader) Era(ctx context.Context) (Era, error) {
	return one(ctx, r, scanValue[Era], "SELECT coalesce(max(id), 0) FROM erasures")
}

// UpdateSince is like [Store.Update], but changes nothing if there has been an erasure since era.
func (s *Store) UpdateSince(ctx context.Context, era Era, change func(*Tx) error) error {
	return s.Update(ctx, func(tx *Tx) error {
		if now, err := tx.Era(ctx); err != nil {
			return err
		} else if now != era {
			return ErrErased
		}
		return change(tx)
	})
}
