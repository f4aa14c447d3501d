package replica

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// A link has at most this many records, and is ended once they have this many bytes.
const (
	linkRecords = 500
	linkBytes   = 1 << 20
)

// content is how the records of one kind are made from the store, and merged into it.
type content struct {
	// publish writes records for subjects that have changed here.
	publish func(*settling, context.Context, []string) error
	// apply brings the store into line with the subjects of some records.
	apply func(*settling, context.Context, store.Link, []store.Entry) error
}

func contentOf(kind store.RecordKind) content {
	switch kind {
	case store.DeviceRecord:
		return content{apply: (*settling).applyRulings}
	case store.ErasureRecord:
		return content{(*settling).publishErasure, (*settling).applyErasures}
	case store.RetractionRecord:
		return content{(*settling).publishRetractions, (*settling).applyRetractions}
	case store.MemoryRecord:
		return content{(*settling).publishMemories, (*settling).applyMemories}
	case store.StrikeRecord:
		return content{(*settling).publishStrikes, (*settling).applyStrikes}
	case store.ReportRecord:
		return content{(*settling).publishSessions, (*settling).applyReports}
	case store.ReviewRecord:
		return content{apply: (*settling).applyReviews}
	case store.TranscriptRecord:
		return content{apply: (*settling).applyTranscripts}
	}
	return content{} // a newer baton's kinds are only passed on
}

// settling is one transaction of [Replica.Settle].
type settling struct {
	*Replica
	tx      *store.Tx
	roster  stream.Roster
	outlets []outlet
	// arrived collects the subjects that a running session should hear of.
	arrived *[]string
	// writer is set while a hub publishes the erasure of a member who may not review.
	writer string
}

// Settle publishes what has changed here, and applies what has been taken. It uses no network.
func (r *Replica) Settle(ctx context.Context) error {
	// Applying can give cause to publish: a conflict, or a snapshot that has lost a line.
	const mostRounds = 3
	for range mostRounds {
		if due, err := r.Store.Unsettled(ctx, r.isPaired()); err != nil || !due {
			return err
		}
		var arrived []string
		err := r.amend(ctx, func() error { return r.holdingIntake(ctx, func() error { return r.settle(ctx, &arrived) }) })
		if err = errors.Join(err, noteArrivals(r.env.Home, arrived)); err != nil {
			return err
		}
	}
	return nil
}

// settle keeps an order. What a revoked device wrote goes before it can act. An erasure comes before anything
// that it covers is published. And a local edit is published before another's can take its place.
func (r *Replica) settle(ctx context.Context, arrived *[]string) error {
	step := func(work func(*settling) error) error { return r.step(ctx, arrived, work) }
	var links []store.Link
	if err := step(func(s *settling) (err error) {
		if links, err = s.withoutVoid(ctx); err != nil {
			return err
		}
		return s.apply(ctx, slices.DeleteFunc(slices.Clone(links), func(l store.Link) bool { return !erases(l) }))
	}); err != nil {
		return err
	}
	if err := r.finishErasure(ctx); err != nil {
		return err
	}
	if err := step(func(s *settling) error { return s.publish(ctx) }); err != nil {
		return err
	}
	const linksPerCommit = 8
	for chunk := range slices.Chunk(slices.DeleteFunc(links, erases), linksPerCommit) {
		if err := step(func(s *settling) error { return s.apply(ctx, chunk) }); err != nil {
			return err
		}
	}
	return nil
}

func erases(l store.Link) bool {
	return l.Kind == store.ErasureRecord || l.Kind == store.RetractionRecord
}

func (r *Replica) step(ctx context.Context, arrived *[]string, work func(*settling) error) error {
	return r.Store.Update(ctx, func(tx *store.Tx) error { return r.stepIn(ctx, tx, arrived, work) })
}

func (r *Replica) stepIn(ctx context.Context, tx *store.Tx, arrived *[]string, work func(*settling) error) error {
	roster, rosterErr := r.roster(ctx, tx.Reader)
	outlets, err := r.outletsOf(ctx, tx.Reader)
	if err = errors.Join(rosterErr, err); err != nil {
		return err
	}
	return work(&settling{Replica: r, tx: tx, roster: roster, outlets: outlets, arrived: arrived})
}

func (s *settling) onHub() bool {
	return slices.ContainsFunc(s.outlets, func(o outlet) bool { return o.side == store.OnHub })
}

func (s *settling) publish(ctx context.Context) error {
	// A strike travels if its line has, which shows only until the report is replaced.
	for _, kind := range []store.RecordKind{store.ErasureRecord, store.RetractionRecord, store.MemoryRecord, store.StrikeRecord, store.ReportRecord} {
		if kind == store.ErasureRecord && !s.isPaired() {
			continue // it waits for a device that may be paired later
		}
		if err := s.publishKind(ctx, kind); err != nil {
			return err
		}
	}
	return nil
}

func (s *settling) publishKind(ctx context.Context, kind store.RecordKind) error {
	most := linkRecords
	if kind == store.RetractionRecord {
		most = mostRetracted
	}
	for {
		subjects, err := s.tx.Unsent(ctx, kind, most)
		if err != nil || len(subjects) == 0 {
			return err
		}
		if err := errors.Join(contentOf(kind).publish(s, ctx, subjects), s.tx.SetSent(ctx, kind, subjects)); err != nil {
			return err
		}
		// Every other writer waits for a hub's transaction, so a large import goes out over several requests.
		if kind == store.ReportRecord && s.onHub() {
			return nil
		}
	}
}

// apply marks each link as applied in the transaction that applies it.
func (s *settling) apply(ctx context.Context, links []store.Link) error {
	for _, l := range links {
		entries, err := s.tx.Entries(ctx, l)
		if err = errors.Join(err, s.tx.SetApplied(ctx, l)); err != nil {
			return err
		}
		if apply := contentOf(l.Kind).apply; apply != nil {
			if err := apply(s, ctx, l, slices.DeleteFunc(entries, func(e store.Entry) bool { return e.Payload == "" })); err != nil {
				return err
			}
		}
	}
	return nil
}

// withoutVoid takes back what a device wrote after its revocation, and that arrived before word of that did.
// It returns the links that are left to apply.
func (s *settling) withoutVoid(ctx context.Context) ([]store.Link, error) {
	links, err := s.tx.Unapplied(ctx)
	if err != nil || !slices.ContainsFunc(links, func(l store.Link) bool { return l.Kind == store.DeviceRecord }) {
		return links, err
	}
	for {
		void, err := linksOf(ctx, s.tx.Reader, func(k stream.Key) bool { return !s.roster[k].Active() && k != s.Key() })
		void = slices.DeleteFunc(void, func(l store.Link) bool { return s.roster[stream.Author(l.Stream)].Wrote(l.Hash) })
		if err != nil {
			return nil, err
		} else if len(void) == 0 {
			return s.tx.Unapplied(ctx)
		}
		err = s.publish(ctx)
		for _, l := range slices.Backward(void) {
			if err == nil {
				s.Refuse("records of %s, which is revoked", s.roster.Name(stream.Author(l.Stream)))
				err = s.takeBack(ctx, l)
			}
		}
		// A device that it admitted in those links goes with them.
		if err == nil {
			s.roster, err = s.Replica.roster(ctx, s.tx.Reader)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (s *settling) takeBack(ctx context.Context, l store.Link) error {
	var head stream.Link
	entries, err := s.tx.Entries(ctx, l)
	if err = errors.Join(err, json.Unmarshal([]byte(l.Head), &head)); err == nil {
		err = s.tx.RemoveLink(ctx, l, head.Prev)
	}
	switch {
	case err != nil:
		return err
	case l.Kind == store.ReportRecord:
		return s.withdrawReports(ctx, entries)
	case l.Kind != store.MemoryRecord && l.Kind != store.StrikeRecord:
		return nil
	}
	left, err := s.tx.Editions(ctx, l.Kind, subjectsOf(entries), true)
	for _, e := range entries {
		if err == nil && len(left[e.Subject]) == 0 {
			err = s.tx.Withdraw(ctx, l.Kind, e.Subject)
		}
	}
	if err == nil && l.Kind == store.MemoryRecord {
		err = s.retireVoid(ctx, l, entries, left)
	}
	return errors.Join(err, contentOf(l.Kind).apply(s, ctx, l, entries))
}

// write appends records to this device's stream. Their numbers are taken in the transaction that stores them.
func (r *Replica) write(ctx context.Context, tx *store.Tx, kind store.RecordKind, project string, entries []store.Entry) error {
	name, nameErr := ownStream(ctx, tx.Reader)
	tips, err := tx.Tips(ctx)
	var last store.Link
	if i := slices.IndexFunc(tips, func(tip store.Link) bool { return tip.Stream == name }); i >= 0 {
		last = tips[i]
	}
	for err = errors.Join(nameErr, err); err == nil && len(entries) > 0; {
		l := stream.Link{Stream: name, Number: last.Number + 1, Prev: last.Hash, Kind: string(kind), Project: project}
		for _, e := range entries[:oneLink(entries)] {
			l.Payloads = append(l.Payloads, e.Payload)
		}
		l.Sign(r.Private())
		// A ruling is left unapplied, since it may make some links void.
		err = addLink(ctx, tx, l, entries[:len(l.Payloads)], kind != store.DeviceRecord)
		entries, last = entries[len(l.Payloads):], store.Link{Number: l.Number, Hash: l.Hash()}
	}
	return err
}

// holdingIntake keeps the other machines of a shared store out, as the worker's lock does this one's processes.
func (r *Replica) holdingIntake(ctx context.Context, work func() error) error {
	held, err := r.Store.Hold(ctx, store.IntakeLock)
	if err != nil {
		return err
	}
	defer func(plain *store.Store) { r.Store = plain }(r.Store)
	r.Store = held
	return errors.Join(work(), held.Close())
}
