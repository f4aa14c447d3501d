package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/baton/baton/session"
)

// Retract hides events that the agent has withdrawn, and reports whether there
// were any. Their blocks and postings are not rewritten.
func (tx *Tx) Retract(ctx context.Context, s Record, identities []string) (bool, error) {
	retracted := false
	for _, identity := range identities {
		seq, err := OrZero(one(ctx, tx.Reader, scanValue[int64],
			"UPDATE events SET identity = NULL WHERE identity = ? AND session = ? RETURNING seq", identityOf(s.Key, identity), s.Row))
		if err != nil {
			return false, err
		}
		retracted = retracted || seq != 0
	}
	return retracted, nil
}

// Events calls visit for a session's events from one number to another, in order.
// It goes on past a block that is damaged, and in the end returns that [Damage].
func (r Reader) Events(ctx context.Context, scope Scope, s Record, from, to int, visit func(session.Event) error) error {
	return r.EventsAndStubs(ctx, scope, s, from, to, func(e session.Event) error {
		if e.IsStub() {
			return nil
		}
		return visit(e)
	})
}

// EventsAndStubs is like [Reader.Events], with the stubs of those that are gone.
func (r Reader) EventsAndStubs(ctx context.Context, scope Scope, s Record, from, to int, visit func(session.Event) error) (damage error) {
	condition, args := scope.where("e")
	hidden, err := all(ctx, r, scanValue[int], "SELECT seq FROM events e WHERE NOT (identity IS NOT NULL AND "+condition+") AND session = ? AND seq BETWEEN ? AND ? ORDER BY seq",
		append(args, s.Row, from, to)...)
	if err != nil {
		return err
	}
	// Fresh memory for each block would cost a search as much as the unpacking does.
	room := lineBuffers.Get().(*[]byte)
	defer lineBuffers.Put(room)
	*room = slices.Grow((*room)[:0], 2*blockBytes)
	for from <= min(to, s.LastSeq) {
		b, err := r.blockWith(ctx, s, from, *room)
		if errors.Is(err, ErrDamaged) {
			damage, from = cmp.Or(damage, err), max(from, b.lastSeq)+1
			continue
		} else if err != nil {
			return err
		}
		// A block has one line for each of its numbers.
		seq := b.firstSeq - 1
		for line := range bytes.Lines(b.data) {
			seq++
			if _, hide := slices.BinarySearch(hidden, seq); hide || seq < from || seq > to {
				continue
			}
			var e session.Event
			if json.Unmarshal(line, &e) != nil || e.Seq != seq || !e.IsWhole() {
				damage = cmp.Or(damage, damagef("%s:%d cannot be read", s.Ref(), seq))
			} else if err := visit(e); err != nil {
				return err
			}
		}
		from = max(from, seq) + 1
	}
	return damage
}

// Event returns one event.
func (r Reader) Event(ctx context.Context, scope Scope, s Record, seq int) (event session.Event, err error) {
	err = r.Events(ctx, scope, s, seq, seq, func(e session.Event) error {
		event = e
		return nil
	})
	if err == nil && event.Seq == 0 {
		err = ErrNotFound
	}
	return event, err
}

// blockWith returns the block that has a number, unpacked into room if it fits. With a [Damage], its lastSeq is where that ends.
func (r Reader) blockWith(ctx context.Context, s Record, seq int, room []byte) (block, error) {
	var unread error
	b, err := one(ctx, r, func(rows *sql.Rows) (b block, err error) {
		var data sql.RawBytes
		if err = rows.Scan(&b.firstSeq, &b.lastSeq, &data); err == nil {
			b.data, unread = decompressInto(room, data)
		}
		return b, err
	}, "SELECT first_seq, last_seq, data FROM blocks WHERE session = ? AND last_seq >= ? ORDER BY last_seq LIMIT 1", s.Row, seq)
	switch {
	case errors.Is(err, ErrNotFound):
		// Outside a view, the session may have been forgotten since it was looked up.
		if now, err := r.SessionAt(ctx, s.Row); err != nil || now.LastSeq < seq {
			return b, cmp.Or(err, ErrNotFound)
		}
		b.lastSeq = s.LastSeq
	case errors.Is(err, ErrDamaged):
		b.lastSeq = s.LastSeq
	case err == nil && b.firstSeq > seq:
		b.lastSeq = b.firstSeq - 1
	case err != nil || unread == nil && len(b.data) > 0:
		return b, err
	default:
		seq = b.firstSeq
	}
	return b, damagef("%s cannot be read", Stretch{From: seq, To: b.lastSeq}.Ref(s))
}

// Located is where an event is.
type Located struct {
	Session Record
	Seq     int
}

func scanLocated(rows *sql.Rows) (l Located, err error) {
	err = rows.Scan(append(l.Session.fields(), &l.Seq)...)
	return l, err
}

// EventsNamed finds the events with an id of the agent's own. With a session, it looks only there.
func (r Reader) EventsNamed(ctx context.Context, scope Scope, within Record, id string) ([]Located, error) {
	condition, args := scope.wholly(scope.where("e"))
	if within.Row != 0 {
		condition, args = condition+" AND e.session = ?", append(args, within.Row)
	}
	return all(ctx, r, scanLocated, "SELECT "+recordColumns+", e.seq FROM events e JOIN sessions s ON s.id = e.session WHERE "+
		condition+" AND e.native_id = ? AND e.identity IS NOT NULL ORDER BY e.session, e.seq", append(args, id)...)
}

// WasOn reports whether a session has an event on one of some branches, or with none on any.
func (r Reader) WasOn(ctx context.Context, scope Scope, s Record, branches []string) (bool, error) {
	condition, args := scope.where("e")
	if len(branches) > 0 {
		named, names := in("e.branch", branches)
		condition, args = condition+" AND "+named, append(args, names...)
	}
	return OrZero(one(ctx, r, scanValue[bool], "SELECT TRUE FROM events e WHERE "+condition+" AND e.session = ? LIMIT 1", append(args, s.Row)...))
}
