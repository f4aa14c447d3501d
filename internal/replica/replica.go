// Package replica keeps one device's copy of what its user's devices share. It turns
// local changes into records, takes in those of others, and merges them into the store.
//
// [Open] gives a [Replica]. [Replica.Settle] publishes and applies, [Replica.Offer] and
// [Replica.Take] are the two halves of the protocol, and [Replica.Exchange] takes turns at
// them. How parcels travel, and how they are encrypted, is left to package way.
//
// The same records go to and from a team's hub: [Replica.SyncTeam] is a member's half of that, and [Hub.Answer] the hub's.
package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Amend runs work under the worker's lock, and then brings snapshots and handoffs up to date.
type Amend func(ctx context.Context, work func() error) error

// Replica is a device at work, which is paired or has joined a hub. It is for one goroutine.
type Replica struct {
	Device
	Store *store.Store
	// Tally counts what has happened since it was opened.
	Tally Tally
	// Progress, if set, is told whenever the tally grows.
	Progress func(Tally)

	env   config.Env
	amend Amend
}

// Tally is the result of a sync.
type Tally struct {
	// Sent and Received count records.
	Sent     int `json:"sent"`
	Received int `json:"received"`
	// Refused names what was not taken, and Notes whatever else the user should know.
	Refused []string `json:"refused"`
	Notes   []string `json:"notes"`
}

func newTally() Tally { return Tally{Refused: []string{}, Notes: []string{}} }

// The names of facts in the store.
const (
	selfFact     = "self"
	refusalFact  = "refusal"
	contactsFact = "contacts"
)

// self says which stream a store writes.
type self struct {
	Stream string `json:"stream"`
	// Home stands for the folder that the stream was begun in.
	Home string `json:"home"`
}

// Open opens the replica of a paired device.
func Open(ctx context.Context, env config.Env, amend Amend) (*Replica, error) {
	d, err := LoadDevice(env.Home)
	if err != nil {
		return nil, err
	}
	// A link that a power cut took back after it was published would be numbered again.
	s, err := store.OpenDurable(ctx, env)
	if err != nil {
		return nil, err
	}
	r := &Replica{Device: d, Store: s, env: env, amend: amend, Tally: newTally()}
	var me self
	if err = s.Fact(ctx, selfFact, &me); err == nil && (me.Home != r.homeMark() || stream.Author(me.Stream) != r.Key()) {
		if me.Stream != "" {
			r.Note("this home folder was copied or moved, so it writes to a new stream; nothing is lost, but two copies count as one device, %s", r.Name)
		}
		err = s.Update(ctx, func(tx *store.Tx) error { return errors.Join(r.beginStream(ctx, tx), tx.TouchAll(ctx)) })
	}
	if err == nil {
		err = r.publishErasures(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return r, nil
}

// OpenAny is like [Open], for a device that need not be paired. One that is not has only its hub to sync with.
func OpenAny(ctx context.Context, env config.Env, amend Amend) (*Replica, error) {
	if Paired(env.Home) {
		return Open(ctx, env, amend)
	}
	s, err := store.OpenDurable(ctx, env)
	if err != nil {
		return nil, err
	}
	return &Replica{Device: Device{Name: "another device"}, Store: s, env: env, amend: amend, Tally: newTally()}, nil
}

// Close closes the store.
func (r *Replica) Close() error { return r.Store.Close() }

func (r *Replica) homeMark() string { return session.Hash(project.RealPath(string(r.env.Home))) }

func (r *Replica) beginStream(ctx context.Context, tx *store.Tx) error {
	return tx.SaveFact(ctx, selfFact, self{Stream: stream.New(r.Key()), Home: r.homeMark()})
}

func ownStream(ctx context.Context, reader store.Reader) (string, error) {
	var me self
	err := reader.Fact(ctx, selfFact, &me)
	return me.Stream, err
}

// Refuse names something that was not taken.
func (r *Replica) Refuse(format string, args ...any) { addOnce(&r.Tally.Refused, format, args) }

// Note leaves a word for the user.
func (r *Replica) Note(format string, args ...any) { addOnce(&r.Tally.Notes, format, args) }

func addOnce(list *[]string, format string, args []any) {
	const most = 100
	if text := ingest.Clean(fmt.Sprintf(format, args...)); len(*list) < most && !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

func (r *Replica) count(sent, received int) {
	if r.Tally.Sent, r.Tally.Received = r.Tally.Sent+sent, r.Tally.Received+received; r.Progress != nil {
		r.Progress(r.Tally)
	}
}

// rulings is the subject of every record about a device.
const rulings = "devices"

// Roster returns the devices as they now stand.
func (r *Replica) Roster(ctx context.Context) (stream.Roster, error) {
	return r.roster(ctx, r.Store.Reader)
}

func (d Device) roster(ctx context.Context, reader store.Reader) (stream.Roster, error) {
	if !d.isPaired() {
		return stream.Roster{}, nil
	}
	roster := stream.Roster{d.Key(): {Device: d.Public()}}
	editions, err := reader.Editions(ctx, store.DeviceRecord, []string{rulings}, false)
	for _, e := range editions[rulings] {
		if ruling, err := parse[stream.Ruling](e.Entry); err == nil {
			ruling.Value.Name = cleanName(ruling.Value.Name)
			roster.Heed(d.Key(), stream.Author(e.Stream), e.Link, e.Sum, ruling)
		}
	}
	return roster, err
}

// Revision returns a number that grows whenever a link is added.
func (r *Replica) Revision(ctx context.Context) (revision int64, err error) {
	tips, err := r.Store.Tips(ctx)
	for _, tip := range tips {
		revision = max(revision, tip.Row)
	}
	return revision, err
}
