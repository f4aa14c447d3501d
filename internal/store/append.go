package store

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/session"
)

// lotBytes is how much text is compressed and indexed in one go. Both work through
// large tables, and are much quicker while those are in the processor's cache.
const lotBytes = 1 << 20

// lot is appended events whose blocks and postings are still to be stored. Making
// those needs nothing of the database, so it goes on beside the transaction.
type lot struct {
	runs  []run
	bytes int
	work  errgroup.Group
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
	return errors.Join(tx.AppendAside(ctx, s, events), tx.CatchUp(ctx))
}

// AppendAside is like [Tx.Append], but returns once [Reader.Unseen] knows the events. Until [Tx.CatchUp] or
// the commit, the caller must leave them unchanged, and neither read the archive nor add an episode.
func (tx *Tx) AppendAside(ctx context.Context, s Record, events []session.Event) error {
	if tx.filling == nil {
		tx.filling = &lot{}
	}
	tx.filling.add(s, events)
	if tx.filling.bytes >= lotBytes {
		if err := tx.nextLot(ctx); err != nil {
			return err
		}
	}
	return tx.list(ctx, s, events)
}

// CatchUp finishes what [Tx.AppendAside] has left.
func (tx *Tx) CatchUp(ctx context.Context) error {
	for tx.filling != nil || tx.running != nil {
		if err := tx.nextLot(ctx); err != nil {
			return err
		}
	}
	return nil
}

// nextLot stores the lot that is running, and starts the one that has been filled.
func (tx *Tx) nextLot(ctx context.Context) error {
	done := tx.running
	if err := done.wait(); err != nil {
		return err
	}
	if tx.running, tx.filling = tx.filling, nil; tx.running != nil {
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

func (l *lot) add(s Record, events []session.Event) {
	const bytesBesideText = 300
	l.runs = append(l.runs, run{session: s, events: events})
	for i := range events {
		l.bytes += len(events[i].Text) + bytesBesideText
		if tool := events[i].Tool; tool != nil {
			for _, arg := range tool.Args {
				l.bytes += len(arg.Value)
			}
		}
	}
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
	ctx = context.WithoutCancel(ctx) // or the driver starts a goroutine for each row
	for _, b := range blocks {
		if err := tx.exec(ctx, "INSERT INTO blocks (session, first_seq, last_seq, data) VALUES (?, ?, ?, ?)", s.Row, b.firstSeq, b.lastSeq, b.data); err != nil {
			return err
		}
	}
	return nil
}

// list adds the events' rows one at a time: for a statement with several, SQLite would journal each page again.
func (tx *Tx) list(ctx context.Context, s Record, events []session.Event) error {
	ctx = context.WithoutCancel(ctx) // or the driver starts a goroutine for each row
	for _, e := range events {
		var identity any // an event of no kind only holds its number, as an erased one does
		if e.Kind != "" {
			identity = eventIdentity(s.Key, e)
		}
		if err := tx.exec(ctx, `INSERT INTO events (identity, session, seq, native_id, kind, time, project, audience, branch) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			identity, s.Row, int64(e.Seq), e.ID, string(e.Kind), toMillis(e.Time), e.Project, string(e.Audience), e.Branch); err != nil {
			return err
		}
	}
	return nil
}
