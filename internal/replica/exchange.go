package replica

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/replica/stream"
)

// Channel carries parcels to and from one device, which has proved who it is.
type Channel interface {
	Peer() stream.Key
	Send(stream.Parcel) error
	// Receive fails for a parcel of more than most bytes, compressed or not.
	Receive(most int) (stream.Parcel, error)
}

// mostTurns ends an exchange with a peer that never runs out of things to say.
const mostTurns = 6

// Exchange takes turns with a peer until neither has anything for the other. In each turn a side
// sends what the other lacks, and then says what it has. The side that opens only says what it has.
func (r *Replica) Exchange(ctx context.Context, ch Channel, opens bool) error {
	if opens {
		if _, err := r.member(ctx, ch.Peer()); err != nil {
			return err
		}
		if err := errors.Join(r.Settle(ctx), r.endTurn(ctx, ch, false)); err != nil {
			return err
		}
	}
	for turn := 1; ; turn++ {
		end, news, err := r.hear(ctx, ch)
		if err == nil {
			err = r.Settle(ctx)
		}
		if err != nil {
			return err
		} else if end.Last {
			break
		}
		// What has just arrived may have revoked or limited the peer.
		peer, err := r.member(ctx, ch.Peer())
		if err != nil {
			return r.turnAway(ch, err)
		}
		sent := false
		if turn < mostTurns {
			err = r.Offer(ctx, *end.Have, peer.Limit, func(p stream.Parcel) error {
				sent = true
				return ch.Send(p)
			})
		}
		// The opener has had no chance to send before its first answer.
		last := !sent && (turn >= mostTurns || !news && (opens || turn > 1))
		if err = errors.Join(err, r.endTurn(ctx, ch, last)); err != nil {
			return err
		} else if last {
			break
		}
	}
	return r.Met(ctx, ch.Peer())
}

func (r *Replica) member(ctx context.Context, key stream.Key) (*stream.Member, error) {
	roster, err := r.Roster(ctx)
	switch m := roster[key]; {
	case err != nil || m.Active():
		return m, err
	case m != nil:
		return nil, Revocation(roster, m)
	}
	return nil, notPaired(key)
}

func (r *Replica) endTurn(ctx context.Context, ch Channel, last bool) error {
	roster, rosterErr := r.Roster(ctx)
	have, err := r.Have(ctx)
	if err = errors.Join(rosterErr, err); err != nil {
		return err
	}
	return ch.Send(stream.Parcel{From: r.Key(), Claim: r.pendingClaim(roster), Have: have, Last: last})
}

// hear takes the parcels of the peer's turn, and returns the one that ends it.
func (r *Replica) hear(ctx context.Context, ch Channel) (end stream.Parcel, news bool, err error) {
	for end.Have == nil {
		most := stream.LargestParcel
		if _, err := r.member(ctx, ch.Peer()); err != nil {
			most = stream.LargestGreeting
		}
		if end, err = ch.Receive(most); err != nil {
			return end, news, err
		}
		if end.From = ch.Peer(); end.Refusal != nil {
			return end, news, r.Heed(ctx, end.From, *end.Refusal)
		}
		taken, err := r.Take(ctx, end)
		if err != nil {
			return end, news, r.turnAway(ch, err)
		}
		if news = news || taken.New > 0; taken.Waiting != "" {
			r.Refuse("part of what %s sent: %s", end.From.Short(), taken.Waiting)
		}
	}
	return end, news, nil
}

// turnAway tells the peer of a refusal, and returns the error.
func (r *Replica) turnAway(ch Channel, err error) error {
	if refusal, ok := errors.AsType[*stream.Refusal](err); ok {
		_ = ch.Send(stream.Parcel{From: r.Key(), Refusal: refusal}) // it may have gone
	}
	return err
}
