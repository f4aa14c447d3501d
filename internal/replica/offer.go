package replica

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
)

// parcelBytes is the size at which a parcel is ended. A cut connection costs one parcel.
const parcelBytes = 2 << 20

// Have returns what this device holds. It leaves out a stream with links that were withheld
// from it and that it may now see, so that it is sent that stream again.
func (r *Replica) Have(ctx context.Context) (*stream.Have, error) {
	have := &stream.Have{Tips: []stream.Tip{}}
	return have, r.Store.View(ctx, func(reader store.Reader) error {
		roster, err := r.roster(ctx, reader)
		if err != nil {
			return err
		}
		withheld, err := reader.Withheld(ctx)
		if err != nil {
			return err
		}
		limit := roster[r.Key()].Limit
		tips, err := reader.Tips(ctx)
		for _, tip := range tips {
			if !slices.ContainsFunc(withheld, func(l store.Link) bool { return l.Stream == tip.Stream && limit.Sees(l.Project) }) {
				have.Tips = append(have.Tips, stream.Tip{Stream: tip.Stream, Number: tip.Number, Hash: tip.Hash})
			}
		}
		return err
	})
}

// Offer calls send with parcels of all that a holder of have lacks, in the order in which it arrived here.
// The records of projects outside limit are withheld. No transaction is open while send runs.
func (r *Replica) Offer(ctx context.Context, have stream.Have, limit stream.Limit, send func(stream.Parcel) error) error {
	roster, err := r.Roster(ctx)
	if err != nil {
		return err
	}
	rows, err := lacking(ctx, r.Store.Reader, have, limit)
	for err == nil && len(rows) > 0 {
		p, records := stream.Parcel{From: r.Key(), Claim: r.pendingClaim(roster)}, 0
		for size := 0; size < parcelBytes && len(rows) > 0; rows = rows[1:] {
			l, err := r.load(ctx, rows[0], limit)
			if err != nil {
				return err
			}
			p.Links, records, size = append(p.Links, l), records+len(l.Payloads), size+len(rows[0].Head)
			for _, payload := range l.Payloads {
				size += len(payload)
			}
		}
		if err = send(p); err == nil {
			r.count(records, 0)
		}
	}
	return err
}

func (r *Replica) load(ctx context.Context, row store.Link, limit stream.Limit) (l stream.Link, err error) {
	if err := json.Unmarshal([]byte(row.Head), &l); err != nil || !limit.Sees(l.Project) {
		return l, err
	}
	entries, err := r.Store.Entries(ctx, row)
	for _, e := range entries {
		l.Payloads = append(l.Payloads, e.Payload)
	}
	return l, err
}

func lacking(ctx context.Context, reader store.Reader, have stream.Have, limit stream.Limit) (rows []store.Link, err error) {
	tips, err := reader.Tips(ctx)
	if err != nil {
		return nil, err
	}
	ours, theirs := map[string][]store.Link{}, map[string][]stream.Tip{}
	for _, tip := range tips {
		ours[tip.Stream] = append(ours[tip.Stream], tip)
	}
	for _, tip := range have.Tips {
		theirs[tip.Stream] = append(theirs[tip.Stream], tip)
	}
	for name := range ours {
		after, behind, err := sharedUpTo(ctx, reader, ours[name], theirs[name])
		if err != nil {
			return nil, err
		} else if !behind {
			continue
		}
		more, err := reader.LinksAfter(ctx, name, after)
		if err != nil {
			return nil, err
		}
		// A link that was withheld from this device must reach them from another.
		if i := slices.IndexFunc(more, func(l store.Link) bool { return l.Withheld && limit.Sees(l.Project) }); i >= 0 {
			more = more[:i]
		}
		rows = append(rows, more...)
	}
	slices.SortFunc(rows, func(a, b store.Link) int { return cmp.Compare(a.Row, b.Row) })
	return rows, nil
}

// sharedUpTo compares two sides' tips of one stream. Where it has forked, all of it is sent, and both branches count.
func sharedUpTo(ctx context.Context, reader store.Reader, ours []store.Link, theirs []stream.Tip) (number int64, behind bool, err error) {
	unknown := func(l store.Link) bool {
		return !slices.ContainsFunc(theirs, func(tip stream.Tip) bool { return tip.Hash == l.Hash })
	}
	switch {
	case !slices.ContainsFunc(ours, unknown):
		return 0, false, nil
	case len(ours) > 1:
		return 0, true, nil
	case slices.ContainsFunc(theirs, func(tip stream.Tip) bool { return tip.Number > ours[0].Number }):
		return 0, false, nil // they are ahead, or will be the ones to see the fork
	}
	for _, tip := range theirs {
		if l, err := reader.Link(ctx, tip.Hash); err != nil || l.Row == 0 {
			return 0, true, err
		}
		number = max(number, tip.Number)
	}
	return number, true, nil
}
