package store

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/session"
)

// lot is appended events whose blocks and postings are still to be stored. Making
// those needs nothing of the database, so it goes on beside the transaction.
type lot struct {
	runs []run
	work errgroup.Group
}

// run is the events of one append, and what is made of them.
type run struct {
	session Record
	events  []session.Event
	blocks  []block
	words   int
}

// Append archives and indexes events, which must be unseen and numbered.
func (tx *Tx) Append(ctx context.Context, s Record, events []session.Event) error {
	tx.waiting = append(tx.waiting, run{session: s, events: events})
	return errors.Join(tx.StartAside(ctx), tx.list(ctx, s, events), tx.CatchUp(ctx))
}

// AppendAside is like [Tx.Append], but does only what [Reader.Unseen] needs. Until [Tx.CatchUp] or the
// commit, the caller must leave the events unchanged, and neither read the archive nor add an episode.
func (tx *Tx) AppendAside(ctx context.Context, s Record, events []session.Event) error {
	tx.waiting = append(tx.waiting, run{session: s, events: events})
	return tx.list(ctx, s, events)
}

// CatchUp finishes what [Tx.AppendAside] has left.
func (tx *Tx) CatchUp(ctx context.Context) error {
	for len(tx.waiting) > 0 || tx.running != nil {
		if err := tx.StartAside(ctx); err != nil {
			return err
		}
	}
	return nil
}

// EndSegment writes what has been indexed so far, as a commit would, so that a long transaction need not keep it in memory.
func (tx *Tx) EndSegment(ctx context.Context) error {
	if err := tx.CatchUp(ctx); err != nil {
		return err
	}
	return tx.engine.writeIndex(ctx, tx)
}

// StartAside starts on what [Tx.AppendAside] has left, on other cores, and stores what it started on last time.
func (tx *Tx) StartAside(ctx context.Context) error {
	done := tx.running
	if err := done.wait(); err != nil {
		return err
	}
	if tx.running = nil; len(tx.waiting) > 0 {
		tx.running, tx.waiting = &lot{runs: tx.waiting}, nil
		tx.running.start(tx)
	}
	if done == nil {
		return nil
	}
	for _, r := range done.runs {
		if err := tx.addBlocks(ctx, r.session, r.blocks); err != nil {
			return err
		}
		if err := tx.exec(ctx, "UPDATE sessions SET words = words + ? WHERE id = ?", r.words, r.session.Row); err != nil {
			return err
		}
	}
	return nil
}

func (l *lot) start(tx *Tx) {
	l.work.Go(func() (err error) {
		for i := 0; i < len(l.runs) && err == nil; i++ {
			l.runs[i].blocks, err = blocksOf(l.runs[i].events)
		}
		return err
	})
	l.work.Go(func() error {
		for i := range l.runs {
			l.runs[i].words = tx.indexEvents(l.runs[i].session, l.runs[i].events)
		}
		return nil
	})
}

// wait returns at once for a nil lot.
func (l *lot) wait() error {
	if l == nil {
		return nil
	}
	return l.work.Wait()
}

func (tx *Tx) addBlocks(ctx context.Context, s Record, blocks []block) error {
	for _, b := range blocks {
		if err := tx.exec(ctx, "INSERT INTO blocks (session, first_seq, last_seq, data) VALUES (?, ?, ?, ?)", s.Row, b.firstSeq, b.lastSeq, b.data); err != nil {
			return err
		}
	}
	return nil
}

// rowsPerInsert is how many events one statement lists.
const rowsPerInsert = 32

// list adds the events' rows.
func (tx *Tx) list(ctx context.Context, s Record, events []session.Event) error {
	const row = "(?, ?, ?, ?, ?, ?, ?, ?, ?)"
	one := tx.engine.bulkInsert() + " INTO events (identity, session, seq, native_id, kind, time, project, audience, branch) VALUES " + row
	many := one + strings.Repeat(", "+row, rowsPerInsert-1)
	var args []any
	for len(events) > 0 {
		// With no other lengths, there are just two statements to prepare.
		query, count := many, rowsPerInsert
		if len(events) < count {
			query, count = one, 1
		}
		args = args[:0]
		for _, e := range events[:count] {
			var identity any // an event of no kind only holds its number, as an erased one does
			if e.Kind != "" {
				hash := eventIdentity(s.Key, e)
				tx.listed.add(hash)
				identity = hash
			}
			args = append(args, identity, s.Row, int64(e.Seq), e.ID, string(e.Kind), toMillis(e.Time), e.Project, string(e.Audience), e.Branch)
		}
		if err := tx.exec(ctx, query, args...); err != nil {
			return err
		}
		events = events[count:]
	}
	return nil
}

// bulkInsert keeps the rows before one that fails, which the transaction's end undoes.
// To undo just the statement, SQLite would copy each page that it changes.
func (sqlite) bulkInsert() string { return "INSERT OR FAIL" }

func (server) bulkInsert() string { return "INSERT" }
