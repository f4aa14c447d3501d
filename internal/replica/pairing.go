package replica

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"filippo.io/age"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// Invitation is what the inviter keeps of one. It alone decides whether one is used or has expired.
type Invitation struct {
	Key     stream.Key   `json:"key"`
	Expires time.Time    `json:"expires"`
	Limit   stream.Limit `json:"limit,omitempty"`
}

// Code is what the invited device is given.
type Code struct {
	Inviter stream.Device `json:"inviter"`
	// Secret is the seed of the invitation's signing key.
	Secret  []byte    `json:"secret"`
	Expires time.Time `json:"expires"`
	Way     Way       `json:"way,omitzero"`
	// Ticket is a file in the way's folder, which is there until the code is used.
	Ticket string `json:"ticket,omitempty"`
	// Snapshots is the inviter's choice, which the other device starts from.
	Snapshots Shares `json:"snapshots,omitempty"`
	// Limit tells the other device what not to send. The one that binds it is in the [Invitation].
	Limit stream.Limit `json:"limit,omitempty"`
}

const codePrefix = "baton1"

func (c Code) String() string {
	data, _ := json.Marshal(c) // our own types always encode
	return codePrefix + base64.RawURLEncoding.EncodeToString(data) + stream.Sum(data)[:8]
}

// ParseCode reads a code, however it was wrapped or spaced on its way.
func ParseCode(text string) (c Code, err error) {
	text, ours := strings.CutPrefix(strings.Join(strings.Fields(text), ""), codePrefix)
	cut := max(0, len(text)-8)
	data, err := base64.RawURLEncoding.DecodeString(text[:cut])
	if !ours || err != nil || stream.Sum(data)[:8] != text[cut:] || json.Unmarshal(data, &c) != nil || len(c.Secret) != ed25519.SeedSize {
		return c, errors.New("that is not a whole invitation; copy all that baton pair printed, from baton1 on")
	}
	c.Inviter.Name = cleanName(c.Inviter.Name)
	return c, nil
}

// Used reports whether a device has already joined with the code.
func (c Code) Used(by Device) bool {
	return by.Claim != nil && by.Claim.Invitation == stream.KeyOf(ed25519.NewKeyFromSeed(c.Secret))
}

// Invite returns a code with which one device can join until it expires.
func (r *Replica) Invite(ctx context.Context, limit stream.Limit, expires time.Time) (Code, error) {
	if _, err := r.mayRule(ctx, r.Store.Reader); err != nil {
		return Code{}, err
	}
	c := Code{Inviter: r.Public(), Secret: newSeed(), Expires: expires.UTC().Truncate(time.Second), Snapshots: maps.Clone(r.Snapshots), Limit: limit}
	r.Invitations = slices.DeleteFunc(r.Invitations, func(old Invitation) bool { return time.Now().After(old.Expires) })
	r.Invitations = append(r.Invitations, Invitation{stream.KeyOf(ed25519.NewKeyFromSeed(c.Secret)), c.Expires, limit})
	return c, r.Save(r.env.Home)
}

// Join trusts a code's inviter, and from now on asks it to admit this device.
func (r *Replica) Join(ctx context.Context, c Code) error {
	if err := r.Store.Update(ctx, func(tx *store.Tx) error {
		roster, err := r.roster(ctx, tx.Reader)
		if err == nil && len(c.Limit) > 0 && len(roster) == 1 {
			err = r.rule(ctx, tx, 0, stream.Ruling{Device: r.Public(), Limit: c.Limit})
		}
		return errors.Join(err, r.rule(ctx, tx, 0, stream.Ruling{Device: c.Inviter}))
	}); err != nil {
		return err
	}
	r.Claim = stream.NewClaim(r.Public(), c.Inviter.Key, ed25519.NewKeyFromSeed(c.Secret))
	return r.Save(r.env.Home)
}

// pendingClaim returns the device's claim until its inviter has answered.
func (d Device) pendingClaim(roster stream.Roster) *stream.Claim {
	if d.Claim == nil || slices.Contains(roster[d.Key()].Vouchers, d.Claim.Inviter) {
		return nil
	}
	return d.Claim
}

// admit pairs the device of a claim on one of this device's invitations. A ruling uses that up in the same transaction.
func (r *Replica) admit(ctx context.Context, tx *store.Tx, roster stream.Roster, c stream.Claim) error {
	i := slices.IndexFunc(r.Invitations, func(made Invitation) bool { return made.Key == c.Invitation })
	reason := ""
	switch _, err := age.ParseX25519Recipient(c.Recipient); {
	case err != nil || !c.Valid():
		reason = "is not genuine"
	case slices.ContainsFunc(roster.Members(), func(m *stream.Member) bool { return slices.Contains(m.Invitations, c.Invitation) }):
		reason = "has been used"
	case i < 0 || time.Now().After(r.Invitations[i].Expires):
		reason = "has expired"
	default:
		c.Name = cleanName(c.Name)
		r.Note("%s has joined", c.Name)
		return r.rule(ctx, tx, 1, stream.Ruling{Device: c.Device, Limit: r.Invitations[i].Limit, Invitation: c.Invitation})
	}
	return &stream.Refusal{Reason: fmt.Sprintf("the invitation of %s %s", cleanName(c.Name), reason), Final: true}
}

func (r *Replica) rule(ctx context.Context, tx *store.Tx, rank int64, ruling stream.Ruling) error {
	return r.write(ctx, tx, store.DeviceRecord, "", []store.Entry{entryOf(stream.Record[stream.Ruling]{Subject: rulings, Rank: rank, Value: ruling})})
}

// applyRulings has a device look at everything again once its limit has changed, since it may now write more.
// For all else, rulings are read when they are needed.
func (s *settling) applyRulings(ctx context.Context, _ store.Link, entries []store.Entry) error {
	if slices.ContainsFunc(entries, func(e store.Entry) bool {
		ruling, err := parse[stream.Ruling](e)
		return err == nil && ruling.Value.Key == s.Key() && ruling.Value.Invitation == "" && ruling.Rank > 0
	}) {
		return s.tx.TouchAll(ctx)
	}
	return nil
}

func (r *Replica) mayRule(ctx context.Context, reader store.Reader) (stream.Roster, error) {
	roster, err := r.roster(ctx, reader)
	if err == nil {
		err = r.Standing(ctx)
	}
	if err == nil && len(roster[r.Key()].Limit) > 0 {
		err = errors.New("this device is limited to some projects, so it cannot invite, limit or revoke; use one that is not")
	}
	return roster, err
}

// Restrict limits another device to some projects, or to all with none, or revokes it for good.
// name is its name or the start of its key. What it has written so far stays, as far as that has arrived here.
func (r *Replica) Restrict(ctx context.Context, name string, limit stream.Limit, revoke bool) error {
	return r.Store.Update(ctx, func(tx *store.Tx) error {
		roster, err := r.mayRule(ctx, tx.Reader)
		if err != nil {
			return err
		}
		named := slices.DeleteFunc(roster.Members(), func(m *stream.Member) bool {
			return !m.Active() || m.Name != name && (len(name) < 4 || !strings.HasPrefix(string(m.Key), name))
		})
		switch {
		case len(named) != 1:
			return fmt.Errorf("%d paired devices are called %q; baton devices lists their names and ids", len(named), name)
		case named[0].Key == r.Key():
			return errors.New("that is this device; do it from another, or run: baton devices leave")
		}
		m := named[0]
		ruling := stream.Ruling{Device: m.Device, Limit: limit, Revoked: revoke}
		links, err := linksOf(ctx, tx.Reader, func(k stream.Key) bool { return k == m.Key })
		for _, l := range links {
			if revoke || len(limit) > 0 && m.LimitAt(l.Hash).Writes(l.Project) {
				ruling.Kept = append(ruling.Kept, l.Hash)
			}
		}
		return errors.Join(err, r.rule(ctx, tx, m.Rank+1, ruling))
	})
}

// linksOf returns all links of some devices, each after the one that it follows.
func linksOf(ctx context.Context, reader store.Reader, wanted func(stream.Key) bool) (links []store.Link, err error) {
	tips, err := reader.Tips(ctx)
	for _, tip := range slices.CompactFunc(tips, func(a, b store.Link) bool { return a.Stream == b.Stream }) {
		if err == nil && wanted(stream.Author(tip.Stream)) {
			var more []store.Link
			more, err = reader.LinksAfter(ctx, tip.Stream, 0)
			links = append(links, more...)
		}
	}
	return links, err
}

// Heed takes note of a refusal from another device, and returns it as an error.
func (r *Replica) Heed(ctx context.Context, from stream.Key, refusal stream.Refusal) error {
	roster, err := r.Roster(ctx)
	if err != nil {
		return err
	}
	refusal.Reason = roster.Name(from) + " refused: " + cleanLine(refusal.Reason)
	// An inviter that does not admit this device cannot cut it off from those that it is paired with.
	claim := r.pendingClaim(roster)
	hasOthers := claim != nil && claim.Inviter == from && len(roster) > 2
	if by := roster[from]; refusal.Final && by.Active() && len(by.Limit) == 0 && !hasOthers {
		if err := r.Store.Update(ctx, func(tx *store.Tx) error { return tx.SaveFact(ctx, refusalFact, refusal) }); err != nil {
			return err
		}
	}
	return &refusal
}

// Standing returns a refusal if the device has been turned away for good.
func (r *Replica) Standing(ctx context.Context) error { return standing(ctx, r.Store.Reader) }

func standing(ctx context.Context, reader store.Reader) error {
	var refusal *stream.Refusal
	if err := reader.Fact(ctx, refusalFact, &refusal); err != nil || refusal == nil {
		return err
	}
	return fmt.Errorf("%w; to sync again, join with a new invitation", refusal)
}

// Leave deletes a home's keys and streams. What has arrived in it stays, and what was forgotten is told to the devices that it is next paired with.
func Leave(ctx context.Context, env config.Env) error {
	s, err := store.Open(ctx, env)
	if err != nil {
		return err
	}
	if err := errors.Join(s.Update(ctx, func(tx *store.Tx) error { return errors.Join(announceAgain(ctx, tx), tx.Unpair(ctx)) }), s.Close(), safefile.Remove(env.Home.Paired())); err != nil {
		return err
	}
	return os.RemoveAll(env.Home.Sync())
}
