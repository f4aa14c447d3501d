package livedb

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/session"
)

// cursor is saved as a version byte and the time since, and then for each
// session its key and mark: about 20 bytes, none of them text.
type cursor struct {
	since time.Time
	marks map[uint64]mark
}

const cursorVersion = 1

// mark is how a session stood when it was last read.
type mark struct {
	stamp uint32
	told
	skipped int
	// title is a small hash.
	title  int
	resume []byte
}

// told stands for the events that have been passed on.
type told struct {
	events int
	sum    uint32
}

func (t told) and(events []session.Event) told {
	for _, e := range events {
		t.sum = crc32.Update(t.sum, crc32.IEEETable, []byte(cmp.Or(e.Identity, e.ID)+agent.Substance(e)))
	}
	t.events += len(events)
	return t
}

func keyOf(id string) uint64 {
	sum := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(sum[:])
}

func stampOf(stamp string) uint32 { return crc32.ChecksumIEEE([]byte(stamp)) }

// Since returns a cursor with which [Read] is quick rather than thorough: it may
// pass over sessions that have been idle since a time, and hardly waits for a lock.
// The cursors that follow from it are not for saving.
func Since(saved []byte, since time.Time) []byte {
	const header = 1 + 8
	if len(saved) < header || saved[0] != cursorVersion {
		saved = make([]byte, header)
	}
	return append(cursor{since: since}.bytes(), saved[header:]...)
}

// keepOnly drops the marks of sessions that are gone, and what resumes those that are short and old.
func (c cursor) keepOnly(sessions []Session) {
	isLatest := map[uint64]bool{}
	for i, s := range sessions {
		isLatest[keyOf(s.ID)] = len(sessions)-i <= latestSessions
	}
	for key, m := range c.marks {
		if latest, listed := isLatest[key]; !listed {
			delete(c.marks, key)
		} else if m.resume != nil && !latest && m.events < manyEvents {
			m.resume = nil
			c.marks[key] = m
		}
	}
}

func (c cursor) bytes() []byte {
	var since int64
	if !c.since.IsZero() {
		since = c.since.Unix()
	}
	out := binary.BigEndian.AppendUint64([]byte{cursorVersion}, uint64(since))
	for _, key := range slices.Sorted(maps.Keys(c.marks)) {
		m := c.marks[key]
		out = binary.BigEndian.AppendUint64(out, key)
		out = binary.BigEndian.AppendUint32(out, m.stamp)
		out = binary.BigEndian.AppendUint32(out, m.sum)
		for _, n := range []int{m.events, m.skipped, m.title, len(m.resume)} {
			out = binary.AppendUvarint(out, uint64(n))
		}
		out = append(out, m.resume...)
	}
	return out
}

// parseCursor returns as much of a cursor as is sound. A session without a mark is read whole.
func parseCursor(saved []byte) cursor {
	c := cursor{marks: map[uint64]mark{}}
	if len(saved) < 1+8 || saved[0] != cursorVersion {
		return c
	}
	in := bytes.NewBuffer(saved[1:])
	if since := binary.BigEndian.Uint64(in.Next(8)); since != 0 {
		c.since = time.Unix(int64(since), 0)
	}
	for in.Len() > 8+4+4 {
		key := binary.BigEndian.Uint64(in.Next(8))
		m := mark{stamp: binary.BigEndian.Uint32(in.Next(4))}
		m.sum = binary.BigEndian.Uint32(in.Next(4))
		var length int
		for _, n := range []*int{&m.events, &m.skipped, &m.title, &length} {
			value, err := binary.ReadUvarint(in)
			if *n = int(value); err != nil || *n < 0 {
				return c
			}
		}
		if length > in.Len() {
			return c
		} else if length > 0 {
			m.resume = in.Next(length)
		}
		c.marks[key] = m
	}
	return c
}
