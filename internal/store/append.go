package store

import (
	"context"
	"errors"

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

// list adds the events' rows one at a time: for a statement with several, SQLite would journal each page again.
func (tx *Tx) list(ctx context.Context, s Record, events []session.Event) error {
	for _, e := range events {
		var identity any // an event of no kind only holds its number, as an erased one does
		if e.Kind != "" {
			hash := eventIdentity(s.Key, e)
			tx.listed.add(hash)
			identity = hash
		}
		if err := tx.exec(ctx, `INSERT INTO events (identity, session, seq, native_id, kind, time, project, audience, branch) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			identity, s.Row, int64(e.Seq), e.ID, string(e.Kind), toMillis(e.Time), e.Project, string(e.Audience), e.Branch); err != nil {
			return err
		}
	}
	return nil
}
