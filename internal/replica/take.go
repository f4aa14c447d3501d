package replica

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// Taken says what became of a parcel's links.
type Taken struct {
	// New counts those that were stored.
	New int
	// Waiting says why some cannot be taken yet. It is empty if all have been dealt with.
	Waiting string
	// Tainted is set if the parcel holds something that is forgotten, or is refused for good.
	Tainted bool
}

// taking is one parcel on its way into the store.
type taking struct {
	*Replica
	Taken
	tx      *store.Tx
	roster  stream.Roster
	sieve   *store.Sieve
	records int
}

// Take verifies and stores a parcel, all of it or none. The caller has made sure that it is from p.From.
// It returns a [stream.Refusal] if that device is not paired. [Replica.Settle] applies what was taken.
func (r *Replica) Take(ctx context.Context, p stream.Parcel) (Taken, error) {
	t := &taking{Replica: r}
	err := r.Store.Update(ctx, func(tx *store.Tx) (err error) {
		t.tx = tx
		if err := t.checkSender(ctx, p); err != nil || len(p.Links) == 0 {
			return err
		}
		t.sieve, err = tx.Sieve(ctx)
		for i := 0; i < len(p.Links) && err == nil; i++ {
			err = t.take(ctx, p.Links[i])
		}
		return err
	})
	if err == nil {
		r.count(0, t.records)
	}
	return t.Taken, err
}

func (t *taking) readRoster(ctx context.Context) (err error) {
	t.roster, err = t.Replica.roster(ctx, t.tx.Reader)
	return err
}

func (t *taking) checkSender(ctx context.Context, p stream.Parcel) error {
	if err := t.readRoster(ctx); err != nil {
		return err
	}
	m, c := t.roster[p.From], p.Claim
	switch {
	case m != nil && !m.Active():
		return Revocation(t.roster, m)
	case c != nil && c.Key == p.From && c.Inviter == t.Key() && (m == nil || !slices.Contains(m.Vouchers, t.Key())):
		if err := t.admit(ctx, t.tx, t.roster, *c); err != nil {
			return err
		}
		return t.readRoster(ctx)
	case m == nil:
		return notPaired(p.From)
	}
	return nil
}

// notPaired returns what a stranger is told, which is not even this device's name.
func notPaired(key stream.Key) *stream.Refusal {
	return &stream.Refusal{Reason: fmt.Sprintf("device %s is not paired with this one", key.Short())}
}

// Revocation returns what a revoked device is told.
func Revocation(roster stream.Roster, m *stream.Member) *stream.Refusal {
	return &stream.Refusal{Reason: fmt.Sprintf("%s was revoked by %s", m.Name, roster.Name(m.RevokedBy)), Final: true}
}

func (t *taking) take(ctx context.Context, l stream.Link) error {
	key, hash := stream.Author(l.Stream), l.Hash()
	author, name := t.roster[key], t.roster.Name(key)
	switch err := l.Verify(); {
	case err != nil:
		t.Tainted = true
		t.Refuse("link %d of %s: %v", l.Number, name, err)
		return nil
	case author == nil:
		t.Waiting = "it has records of device " + name + ", which is not paired"
		return nil
	case !author.Wrote(hash) && key != t.Key():
		t.Tainted = true
		t.Refuse("records of %s, which is revoked", name)
		return nil
	}
	entries := t.entriesOf(l, author.LimitAt(hash))
	known, err := t.tx.Link(ctx, hash)
	if err != nil || known.Row != 0 && (!known.Withheld || l.Payloads == nil) {
		return err
	}
	if known.Row == 0 {
		if follows, err := t.follows(ctx, l, name); err != nil || !follows {
			return err
		}
	}
	if err := addLink(ctx, t.tx, l, entries, l.Payloads == nil); err != nil {
		return err
	}
	if t.New, t.records = t.New+1, t.records+len(entries); l.Kind == string(store.DeviceRecord) {
		return t.readRoster(ctx)
	}
	return nil
}

// follows reports whether the link before a new one is here, and notices when a stream has two writers.
func (t *taking) follows(ctx context.Context, l stream.Link, name string) (bool, error) {
	prev, err := t.tx.Link(ctx, l.Prev)
	if err != nil || prev.Number != l.Number-1 || l.Prev != "" && prev.Stream != l.Stream {
		t.Waiting = "earlier records of " + name + " have not arrived"
		return false, err
	}
	rivals, rivalsErr := t.tx.LinksAfter(ctx, l.Stream, prev.Number)
	own, err := ownStream(ctx, t.tx.Reader)
	switch err = errors.Join(rivalsErr, err); {
	case err != nil:
	case l.Stream == own:
		t.Note("this home folder was copied or restored, so it writes to a new stream; nothing is lost, but two copies count as one device, %s", name)
		err = t.beginStream(ctx, t.tx)
	case len(rivals) > 0:
		t.Note("the home folder of %s was copied or restored; what both copies wrote is kept", name)
	}
	return true, err
}

// entriesOf returns a link's records, with those left empty that are forgotten or beyond their writer's limit.
func (t *taking) entriesOf(l stream.Link, limit stream.Limit) (entries []store.Entry) {
	kind := store.RecordKind(l.Kind)
	allowed := limit.Writes(l.Project) || kind == store.DeviceRecord || kind == store.ErasureRecord
	for i, payload := range l.Payloads {
		e := entryFor(l.Sums[i], payload)
		switch {
		case payload == "":
		case t.sieve.Catches(kind, e):
			e.Payload, t.Tainted = "", true
		case !allowed:
			e.Payload = ""
			t.Refuse("records of %s outside the projects that it is limited to", t.roster.Name(stream.Author(l.Stream)))
		}
		entries = append(entries, e)
	}
	return entries
}

// entryFor returns the row of a payload that has come from elsewhere.
func entryFor(sum, payload string) store.Entry {
	return store.Entry{Sum: sum, Subject: gjson.Get(payload, "subject").Str, Rank: gjson.Get(payload, "rank").Int(), Payload: payload}
}

func addLink(ctx context.Context, tx *store.Tx, l stream.Link, entries []store.Entry, applied bool) error {
	head, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return tx.AddLink(ctx, store.Link{
		Hash: l.Hash(), Stream: l.Stream, Number: l.Number, Kind: store.RecordKind(l.Kind), Project: l.Project, Withheld: l.Payloads == nil, Head: string(head),
	}, l.Prev, entries, applied)
}

// Met records that a device has just been heard from.
func (r *Replica) Met(ctx context.Context, devices ...stream.Key) error {
	if len(devices) == 0 {
		return nil
	}
	return r.Store.Update(ctx, func(tx *store.Tx) error {
		contacts := map[stream.Key]time.Time{}
		err := tx.Fact(ctx, contactsFact, &contacts)
		for _, key := range devices {
			contacts[key] = time.Now().UTC()
		}
		return errors.Join(err, tx.SaveFact(ctx, contactsFact, contacts))
	})
}
