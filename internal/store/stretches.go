package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/baton/baton/session"
)

// Stretch is a run of a session's events as the tables have it: a block, or the place where one should be.
type Stretch struct {
	From, To int
	// Events has one for each number, or is nil if the block cannot be read. Rows has
	// what the table of events says of each. Both have the identity that is stored.
	Events []session.Event
	Rows   map[int]session.Event
	// Fault says what is wrong, if anything is.
	Fault string
}

// Ref names the stretch as commands do.
func (st Stretch) Ref(s Record) string {
	if st.From == st.To {
		return fmt.Sprintf("%s:%d", s.Ref(), st.From)
	}
	return fmt.Sprintf("%s:%d-%d", s.Ref(), st.From, st.To)
}

// StoredIdentity returns the Identity of an event that a reader has given, as a [Stretch] has it.
func StoredIdentity(key session.Key, e session.Event) string {
	return HashedIdentity(eventIdentity(key, e))
}

// Stretches calls visit for all that the tables have of a session, in order. It takes nothing on trust, not even the session's length.
func (r Reader) Stretches(ctx context.Context, s Record, visit func(Stretch) error) error {
	blocks, err := all(ctx, r, func(rows *sql.Rows) (b block, err error) {
		err = rows.Scan(&b.firstSeq, &b.lastSeq)
		return b, err
	}, "SELECT first_seq, last_seq FROM blocks WHERE session = ? ORDER BY last_seq", s.Row)
	if err != nil {
		return err
	}
	listed, err := one(ctx, r, scanValue[int], "SELECT coalesce(max(seq), 0) FROM events WHERE session = ?", s.Row)
	for from := 1; err == nil && (len(blocks) > 0 || from <= listed); {
		st := Stretch{From: from, To: listed, Fault: "their block is missing"}
		if len(blocks) > 0 && blocks[0].firstSeq > from && blocks[0].firstSeq <= blocks[0].lastSeq {
			st.To = blocks[0].firstSeq - 1
		} else if len(blocks) > 0 {
			if st, err = r.readStretch(ctx, s, from, blocks[0].lastSeq); err != nil {
				return err
			} else if st.Events == nil {
				st.To = max(from, min(st.To, max(listed, s.LastSeq)))
			}
			blocks = blocks[1:]
		}
		if err = r.compareRows(ctx, s, &st); err == nil {
			err, from = visit(st), st.To+1
		}
	}
	return err
}

func (r Reader) readStretch(ctx context.Context, s Record, from, to int) (Stretch, error) {
	st := Stretch{From: from, To: to, Fault: "their block cannot be read"}
	b, err := r.blockWith(ctx, s, from, nil)
	if err != nil {
		return st, Despite(err)
	}
	var events []session.Event
	for line := range bytes.Lines(b.data) {
		e := session.Event{Seq: from + len(events)}
		if json.Unmarshal(line, &e) != nil || e.Seq != from+len(events) || e.Kind != "" && !e.IsWhole() {
			break
		}
		events = append(events, e)
	}
	if st.Fault = "their block holds something else"; b.firstSeq == from && len(events) == to-from+1 {
		st.Events, st.Fault = events, ""
	}
	return st, nil
}

func (r Reader) compareRows(ctx context.Context, s Record, st *Stretch) error {
	st.Rows = map[int]session.Event{}
	_, err := all(ctx, r, func(rows *sql.Rows) (_ bool, err error) {
		var e session.Event
		var identity []byte
		err = rows.Scan(&e.Seq, &identity, &e.ID, &e.Kind, millis{&e.Time}, &e.Project, &e.Audience, &e.Branch)
		e.Identity = HashedIdentity(identity)
		st.Rows[e.Seq] = e
		return true, err
	}, "SELECT seq, identity, native_id, kind, time, project, audience, branch FROM events WHERE session = ? AND seq BETWEEN ? AND ?", s.Row, st.From, st.To)
	for i, e := range st.Events {
		row, listed := st.Rows[e.Seq]
		switch st.Events[i].Identity = row.Identity; {
		case st.Fault != "":
		case !listed:
			st.Fault = fmt.Sprintf("event %d is in their block, and not in the table of events", e.Seq)
		case row.ID != e.ID || row.Kind != e.Kind || toMillis(row.Time) != toMillis(e.Time) || row.Project != e.Project || row.Audience != e.Audience || row.Branch != e.Branch:
			st.Fault = fmt.Sprintf("their block and the table of events disagree on event %d", e.Seq)
		}
	}
	return err
}

// ReplaceEvents writes the blocks and rows of whole stretches anew, and leaves the index as it is. An event of no kind only holds its number.
func (tx *Tx) ReplaceEvents(ctx context.Context, s Record, events []session.Event) error {
	from, to := events[0].Seq, events[len(events)-1].Seq
	blocks, err := blocksOf(events)
	if err != nil {
		return err
	}
	if err := errors.Join(
		tx.exec(ctx, "DELETE FROM blocks WHERE session = ?1 AND (last_seq BETWEEN ?2 AND ?3 OR first_seq BETWEEN ?2 AND ?3)", s.Row, from, to),
		tx.exec(ctx, "DELETE FROM events WHERE session = ? AND seq BETWEEN ? AND ?", s.Row, from, to)); err != nil {
		return err
	}
	return errors.Join(tx.list(ctx, s, events), tx.addBlocks(ctx, s, blocks))
}
