package handoff

import (
	"context"
	"slices"
	"sync"

	"github.com/baton/baton/internal/cores"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// longestTalk is how many sessions a clerk looks back through for the last change. With no
// bound, each of thousands of sessions that edited nothing would look through all the others.
const longestTalk = 100

// Settle is [Reindex] for all of some sessions, and then [Close] for those that are over. The transaction must change no snapshot afterwards.
func Settle(ctx context.Context, tx *store.Tx, sessions []store.Record, isOver func(store.Record) bool) error {
	type papers struct {
		handOvers []handOver
		closing   closing
		err       error
	}
	tx.RememberWorks()
	c := &clerk{tx: tx}
	// These read only snapshots, which nothing that is saved here changes.
	prepare := func(s store.Record) (p papers) {
		if p.handOvers, p.err = c.handOversOf(ctx, s); p.err == nil && isOver(s) {
			p.closing, p.err = c.closingOf(ctx, s)
		}
		return p
	}
	var reindexed, closed []handOver
	for s, p := range cores.InOrder(sessions, prepare) {
		if p.err == nil && isOver(s) {
			p.err = p.closing.log(ctx, tx, s)
		}
		if p.err != nil {
			return p.err
		}
		reindexed, closed = append(reindexed, p.handOvers...), append(closed, p.closing.handOvers...)
	}
	return saveIndexLines(ctx, tx, append(reindexed, closed...))
}

// Reindex writes the hand-overs that a session is part of into the index, which is read without a desk.
func Reindex(ctx context.Context, tx *store.Tx, s store.Record) error {
	handOvers, err := (&clerk{tx: tx}).handOversOf(ctx, s)
	if err != nil {
		return err
	}
	return saveIndexLines(ctx, tx, handOvers)
}

// Close adds a session's snapshots to the log, each with what was carried into it.
func Close(ctx context.Context, tx *store.Tx, s store.Record) error {
	closing, err := (&clerk{tx: tx}).closingOf(ctx, s)
	if err == nil {
		err = closing.log(ctx, tx, s)
	}
	if err != nil {
		return err
	}
	return saveIndexLines(ctx, tx, closing.handOvers)
}

// clerk works out what sessions add to the index and the log. It writes nothing, is safe
// for concurrent use, and remembers what one session's work has in common with the next's.
type clerk struct {
	tx *store.Tx
	// desks has a *Desk for each place, and claims a *digest.Claim for each claimKey.
	desks, claims sync.Map
}

func (c *clerk) deskAt(ctx context.Context, place session.Place) (*Desk, error) {
	place = session.Place{Project: place.Project, Root: place.Root}
	known, ok := c.desks.Load(place)
	if !ok {
		d, err := deskAt(ctx, c.tx.Reader, place)
		if err != nil {
			return nil, err
		}
		known, _ = c.desks.LoadOrStore(place, d)
	}
	d := known.(*Desk)
	return &Desk{View: ingest.Stored(c.tx.Reader, d.View.Scope), Project: d.Project, clerk: c}, nil
}

type claimKey struct {
	id, text string
	section  session.Section
	status   session.Status
}

// claimOf is [digest.ClaimOf]. A nil clerk remembers none.
func (c *clerk) claimOf(item session.Item) *digest.Claim {
	if c == nil {
		return digest.ClaimOf(item)
	}
	key := claimKey{item.ID, item.Text, item.Section, item.Status}
	known, ok := c.claims.Load(key)
	if !ok {
		known, _ = c.claims.LoadOrStore(key, digest.ClaimOf(item))
	}
	return known.(*digest.Claim)
}

func (c *clerk) handOversOf(ctx context.Context, s store.Record) (handOvers []handOver, err error) {
	own, err := c.tx.WorksOf(ctx, store.Everywhere(), s)
	if err != nil {
		return nil, err
	}
	for _, w := range own {
		if w.InChat() || !w.Continues && !w.CutOff {
			continue
		}
		d, err := c.deskAt(ctx, w.Place)
		if err != nil {
			return nil, err
		}
		until := w.Ended
		if w.CutOff {
			until = until.Add(carriedFor) // its taker comes after it
		}
		stored, err := d.lineOf(ctx, w.Branch, until)
		if err != nil {
			return nil, err
		}
		handOvers = append(handOvers, handOversIn(stored, relay(stored))...)
	}
	return handOvers, nil
}

// closing is what the close of a session leaves.
type closing struct {
	entries   []session.LogEntry
	handOvers []handOver
}

func (c *clerk) closingOf(ctx context.Context, s store.Record) (left closing, err error) {
	works, err := c.tx.WorksOf(ctx, store.Everywhere(), s)
	if err != nil {
		return left, err
	}
	episode, err := c.tx.EpisodeNumber(ctx, s)
	if err != nil {
		return left, err
	}
	for _, w := range works {
		if w.Weight == session.Trivial {
			continue // it replaces nothing, and the index has it
		}
		if w.InChat() {
			left.entries = append(left.entries, chatEntry(w, episode))
			continue
		}
		d, err := c.deskAt(ctx, w.Place)
		if err != nil {
			return left, err
		}
		stored, err := d.works(ctx, w.Branch, w.Ended, branchWorks)
		if err != nil {
			return left, err
		}
		earlier := relay(stored)
		if i := slices.IndexFunc(earlier, func(other session.Work) bool { return other.Key == w.Key }); i >= 0 {
			// Reindex has not seen a request that was taken up by being typed again.
			if w = earlier[i]; w.Continues && !stored[i].Continues {
				left.handOvers = append(left.handOvers, handOversIn(stored, earlier)...)
			}
		}
		left.entries = append(left.entries, d.logEntry(w, earlier, episode))
	}
	return left, nil
}

func (c closing) log(ctx context.Context, tx *store.Tx, s store.Record) error {
	for _, entry := range c.entries {
		if err := tx.AppendLog(ctx, s, entry); err != nil {
			return err
		}
	}
	return tx.SetStage(ctx, s.Key, store.Closed)
}
