package team

import (
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Hub is a store that members share. It keeps nothing of its own, so any number may serve one database.
type Hub struct{ Store *store.Store }

// Write runs a change for the context's caller. The change, the handoffs that show it
// and its mark for sync are one transaction, so that a hub may be killed at any time.
func (h Hub) Write(ctx context.Context, change func(*store.Tx) error) error {
	return h.Store.Update(ctx, func(tx *store.Tx) error {
		if err := change(tx); err != nil {
			return err
		}
		return settle(ctx, tx)
	})
}

// settle takes the sessions that have changed in the caller's projects through their remaining stages.
func settle(ctx context.Context, tx *store.Tx) error {
	outlined, err := ingest.OutlineIn(ctx, tx, From(ctx).Scope(session.MayWrite))
	for _, s := range outlined {
		if err == nil {
			err = handoff.Reindex(ctx, tx, s)
		}
		if err == nil && !s.Open {
			err = handoff.Close(ctx, tx, s)
		}
	}
	return err
}

// How long a write is known again. Without a key the same words may later be meant anew.
const (
	keyedFor   = 7 * 24 * time.Hour
	unkeyedFor = time.Hour
)

// ErrKeyReused is returned for an idempotency key that has come with another request.
var ErrKeyReused = errors.New("that idempotency key was used for a different request; give each write its own")

// Attempt is one try at a write, which may be the retry of one that was stored.
type Attempt struct {
	// Key is the client's own name for the write, if it has one.
	Key string
	// Request is all that is asked for.
	Request []string
	Now     time.Time
}

func (a Attempt) receipt(ctx context.Context) store.Receipt {
	name := From(ctx).Name
	// The hash is stored, and that of a short secret could be reversed by trial.
	parts := []string{name}
	for _, part := range a.Request {
		parts = append(parts, redact.Text(part))
	}
	request := session.Hash(parts...)
	if a.Key == "" {
		return store.Receipt{ID: request, Request: request, Expires: a.Now.Add(unkeyedFor)}
	}
	return store.Receipt{ID: "key-" + session.Hash(name, a.Key), Request: request, Expires: a.Now.Add(keyedFor)}
}

// Earlier returns what came of the write if it has been stored before, and else "".
func (a Attempt) Earlier(ctx context.Context, tx *store.Tx) (subject string, err error) {
	own := a.receipt(ctx)
	earlier, err := store.OrZero(tx.Receipt(ctx, own.ID, a.Now))
	if earlier.ID != "" && earlier.Request != own.Request {
		return "", ErrKeyReused
	}
	return earlier.Subject, err
}

// Done notes, in the transaction that stores the write, the id of what came of it.
func (a Attempt) Done(ctx context.Context, tx *store.Tx, subject string) error {
	receipt := a.receipt(ctx)
	receipt.Subject = subject
	return tx.SaveReceipt(ctx, receipt, a.Now)
}
