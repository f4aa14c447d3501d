// Package livedb reads the SQLite databases in which agents keep their sessions,
// while the agents write to them. A format supplies a [Format], and hands its
// files to [Read] and [Probe].
//
// Nothing is written, to the database or beside it. Each query is a read of its
// own, over before its rows are looked at, because in SQLite's DELETE journal
// mode a reader holds up the writer.
package livedb

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/baton/baton/internal/agent"
)

const (
	// batchBytes is about how much text goes into one batch.
	batchBytes = 4 << 20
	// A session can be resumed if it is one of the latest, or has many events.
	// Any other is read whole if it ever changes, which keeps the cursor small.
	latestSessions, manyEvents = 64, 200
)

// Format knows one agent's session tables, and reads no others.
type Format interface {
	// Recognise reports whether a database is the agent's, even in a layout that Sessions would refuse.
	Recognise(db *DB) bool
	// Sessions lists the sessions, oldest first. It may leave out those that have
	// been idle since a time, which is zero unless a hook is waiting.
	Sessions(ctx context.Context, db *DB, since time.Time) ([]Session, error)
}

// Session is a session that has not been read yet.
type Session struct {
	// ID tells it from the database's others.
	ID string
	// Stamp is any text that changes when the session does. While it stays the same, Read is not called.
	Stamp string
	// Read returns the session. resume is nil, or the [Content.Resume] of an earlier call.
	Read func(ctx context.Context, resume []byte) (Content, error)
}

// Content is what a session holds now.
type Content struct {
	// Part has all its events, each with an identity that survives a change to its
	// row. What is new or changed is worked out from them. An event that is left
	// out stays in the history, unless Retract names it.
	agent.Part
	// Skipped counts the rows that were damaged, or of an unknown kind.
	Skipped int
	// Resume lets a format go on from here. It is optional, short, and holds nothing that was said.
	Resume []byte
	// Resumed says that the rows before resume are as they were, and that Part has only what follows.
	// For a waiting hook, a format may take that on trust, and give some events again.
	Resumed bool
}

// Probe implements [agent.Reader.Probe].
func Probe(path string, format Format) (probe agent.Probe, err error) {
	if !Is(path) {
		return probe, nil
	}
	err = with(context.Background(), path, patience, func(db *DB) error {
		probe.Recognised = format.Recognise(db)
		return nil
	})
	return probe, err
}

// Glance runs look on a database for a hook, which cannot wait for a lock.
func Glance(ctx context.Context, path string, look func(*DB) error) error {
	return with(ctx, path, hookPatience, look)
}

// Read implements [agent.Reader.Read]. A batch holds whole sessions.
func Read(ctx context.Context, path string, saved []byte, format Format, emit func(agent.Batch) error) error {
	r := reading{cursor: parseCursor(saved), emit: emit}
	wait := patience
	if !r.since.IsZero() {
		wait = hookPatience
	}
	err := with(ctx, path, wait, func(db *DB) error { return r.read(ctx, db, format) })
	return cmp.Or(r.refused, err)
}

type reading struct {
	cursor
	emit func(agent.Batch) error
	// refused is emit's error, which is no fault of the database.
	refused error

	// batch is still to be passed on, and with it the marks of its sessions.
	batch   agent.Batch
	bytes   int
	pending map[uint64]mark
}

func (r *reading) read(ctx context.Context, db *DB, format Format) error {
	r.batch, r.bytes, r.pending = agent.Batch{}, 0, map[uint64]mark{}
	if len(db.tables) == 0 {
		return r.flush(db) // the agent has only just made the file
	}
	sessions, err := format.Sessions(ctx, db, r.since)
	if err != nil {
		return err
	}
	r.keepOnly(sessions)
	var damage error
	for i, s := range sessions {
		err := r.add(ctx, s, len(sessions)-i <= latestSessions)
		if isDamage(err) {
			damage = err // the other sessions may be on sound pages
		} else if err != nil {
			return err
		}
		if r.bytes >= batchBytes {
			if err := r.flush(db); err != nil {
				return err
			}
		}
	}
	return cmp.Or(r.flush(db), damage)
}

// add puts into the batch what a session has gained since its mark.
func (r *reading) add(ctx context.Context, s Session, latest bool) error {
	key, stamp := keyOf(s.ID), stampOf(s.Stamp)
	old, known := r.marks[key]
	if known && old.stamp == stamp {
		return nil
	}
	content, err := s.Read(ctx, old.resume)
	// A new title comes with the whole session, since it is kept only if none of that is withheld.
	title := int(uint16(stampOf(content.Session.Title)))
	if err == nil && title != old.title && content.Resumed {
		content, err = s.Read(ctx, nil)
	}
	if err != nil {
		return err
	}
	part, next := &content.Part, mark{stamp: stamp, title: title}
	switch {
	case content.Resumed:
		next.told = old.and(part.Events)
	case known && title == old.title && len(part.Events) >= old.events && (told{}).and(part.Events[:old.events]) == old.told:
		part.Events = part.Events[old.events:]
		next.told = old.and(part.Events)
	default:
		next.told, part.Whole = told{}.and(part.Events), true
	}
	if next.skipped = content.Skipped; content.Resumed {
		next.skipped += old.skipped
	}
	if latest || next.events >= manyEvents {
		next.resume = content.Resume
	}
	r.pending[key] = next
	r.batch.Parts, r.batch.Skipped = append(r.batch.Parts, part), r.batch.Skipped+max(next.skipped-old.skipped, 0)
	for _, e := range part.Events {
		const overhead = 256
		r.bytes += len(e.Text) + overhead
	}
	return nil
}

func (r *reading) flush(db *DB) error {
	if db.isStale() {
		return errStale
	}
	maps.Copy(r.marks, r.pending)
	batch := r.batch
	batch.Cursor = r.cursor.bytes()
	r.batch, r.bytes, r.pending = agent.Batch{}, 0, map[uint64]mark{}
	r.refused = r.emit(batch)
	return r.refused
}
