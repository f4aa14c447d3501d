package store

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/redact"
)

// The kinds of tombstone that sync adds.
const (
	OfSubject TombstoneKind = "subject" // the id of a memory or a strike, with all its editions
	OfRecord  TombstoneKind = "record"  // the sum of one record
)

// travels reports whether a tombstone of this kind means the same in another store.
func (k TombstoneKind) travels() bool {
	return slices.Contains([]TombstoneKind{OfEvent, OfSession, OfProject, OfSecret, OfWords, OfSubject, OfRecord}, k)
}

// String returns a tombstone as sync spells it.
func (t Tombstone) String() string { return fmt.Sprintf("%s:%x", t.Kind, t.Mark) }

// ParseTombstone reads one that another device has sent.
func ParseTombstone(text string) (Tombstone, error) {
	kind, digits, _ := strings.Cut(text, ":")
	mark, err := hex.DecodeString(digits)
	t := Tombstone{TombstoneKind(kind), string(mark)}
	if err != nil || len(mark) == 0 || !t.Kind.travels() {
		return t, errors.New("it names nothing that can be forgotten")
	}
	return t, t.check()
}

// check refuses a damaged mark of a secret, which would fail every later import.
func (t Tombstone) check() (err error) {
	if t.Kind == OfSecret || t.Kind == OfWords {
		_, err = redact.NewForgotten([][]byte{[]byte(t.Mark)})
	}
	return err
}

// EditsOf returns the tombstone of the memories that were made, elsewhere, of conflicting edits of one.
func EditsOf(id string) Tombstone { return Tombstone{OfSubject, "edits of " + id} }

// Announce has the next sync tell the other devices of some tombstones. It does so
// even if there are none yet, since one that is paired later may hold a copy.
func (tx *Tx) Announce(ctx context.Context, tombstones []Tombstone) (err error) {
	for _, t := range tombstones {
		if err == nil && t.Kind.travels() {
			err = tx.exec(ctx, "INSERT INTO unsent (kind, subject) VALUES (?, ?) ON CONFLICT DO NOTHING", ErasureRecord, t.String())
		}
	}
	return err
}

// NamesIn returns the subjects and sums of records that some tombstones name.
func NamesIn(tombstones []Tombstone) map[string]bool {
	named := map[string]bool{}
	for _, t := range tombstones {
		switch t.Kind {
		case OfSession:
			named[hex.EncodeToString([]byte(t.Mark))] = true
		case OfSubject, OfRecord:
			named[t.Mark] = true
		}
	}
	return named
}

// IsHeldBy reports whether a text has the secret or the words that a tombstone marks.
func (t Tombstone) IsHeldBy(text string) bool {
	one, err := redact.NewForgotten([][]byte{[]byte(t.Mark)})
	return err == nil && one.Holds(text)
}

// Sieve tells which records hold something that is forgotten.
type Sieve struct {
	// named holds subjects and sums.
	named          map[string]bool
	secrets, words *redact.Forgotten
}

// Sieve returns one for the tombstones as they are now.
func (r Reader) Sieve(ctx context.Context) (*Sieve, error) {
	tombstones, err := all(ctx, r, scanTombstone, "SELECT kind, mark FROM tombstones WHERE kind IN (?, ?, ?, ?, ?)", OfSession, OfSubject, OfRecord, OfSecret, OfWords)
	s, marks := &Sieve{named: NamesIn(tombstones)}, map[TombstoneKind][][]byte{}
	for _, t := range tombstones {
		marks[t.Kind] = append(marks[t.Kind], []byte(t.Mark))
	}
	if err == nil {
		s.secrets, err = redact.NewForgotten(marks[OfSecret])
	}
	if err == nil {
		s.words, err = redact.NewForgotten(marks[OfWords])
	}
	return s, err
}

// Catches reports whether a record is to be erased. The words of a forgotten memory
// do not condemn another memory, since a person may have remembered them again.
func (s *Sieve) Catches(kind RecordKind, e Entry) bool {
	if kind == DeviceRecord || kind == ErasureRecord || kind == RetractionRecord {
		return false // they hold nothing that was said, and all else depends on them
	}
	if kind == MemoryRecord && len(s.named) > 0 && s.named[EditsOf(gjson.Get(e.Payload, "value.edit_of").Str).Mark] {
		return true
	}
	return s.named[e.Subject] || s.named[e.Sum] || s.secrets.Holds(e.Payload) || kind != MemoryRecord && s.words.Holds(e.Payload)
}

// EraseRecords drops the payloads that the sieve catches, and those of some sessions that have lost something.
// Their links stay valid. It returns tombstones for the records that only this store knows to be affected.
func (er *Eraser) EraseRecords(ctx context.Context, losing map[string]bool) (news []Tombstone, err error) {
	sieve, err := er.Sieve(ctx)
	if err != nil {
		return nil, err
	}
	var doomed []Entry
	_, err = all(ctx, er.Reader, func(rows *sql.Rows) (kind RecordKind, err error) {
		var e Entry
		var applied bool
		// One that is not applied yet may be what its device wrote after this very erasure.
		if err = rows.Scan(&e.Sum, &e.Subject, &e.Payload, &kind, &applied); err != nil || !sieve.Catches(kind, e) && (!applied || !losing[e.Subject]) {
			return kind, err
		}
		if !sieve.named[e.Subject] && !sieve.named[e.Sum] {
			news = append(news, Tombstone{OfRecord, e.Sum})
		}
		if e.Payload != "" {
			doomed = append(doomed, Entry{Sum: e.Sum, Subject: e.Subject})
		}
		return kind, nil
	}, "SELECT c.sum, c.subject, coalesce(c.payload, ''), l.kind, l.applied FROM records c JOIN links l ON l.id = c.link")
	for _, e := range doomed {
		err = errors.Join(err, er.Outdate(ctx, e))
	}
	return news, err
}
