package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/baton/baton/session"
)

// idsPerQuery is how many identities one statement looks for.
const idsPerQuery = 64

func identityOf(key session.Key, identity string) []byte {
	if hash, hashed := strings.CutPrefix(identity, hashedMark); hashed {
		return []byte(hash)
	}
	named := append(make([]byte, 0, 128), key.Agent...)
	named = append(append(append(append(named, 0), key.Source...), 0), identity...)
	sum := sha256.Sum256(named)
	return sum[:12]
}

func eventIdentity(key session.Key, e session.Event) []byte {
	return identityOf(key, cmp.Or(e.Identity, e.ID))
}

// Unseen returns the events that the store does not have yet. If it has some
// of them under another session, as it does for a fork, original is that session's id.
func (r Reader) Unseen(ctx context.Context, key session.Key, events []session.Event) (unseen []session.Event, original string, err error) {
	identities := make([][]byte, len(events))
	var doubtful [][]byte
	for i := range events {
		if identities[i] = eventIdentity(key, events[i]); r.listed.mayHave(identities[i]) {
			doubtful = append(doubtful, identities[i])
		}
	}
	seen := make(map[string]bool, len(events))
	for chunk := range slices.Chunk(doubtful, idsPerQuery) {
		condition, args := in("e.identity", chunk)
		if _, err := all(ctx, r, func(rows *sql.Rows) (owner string, err error) {
			var identity []byte
			err = rows.Scan(&identity, &owner)
			if seen[string(identity)] = true; owner != key.ID {
				original = owner
			}
			return owner, err
		}, "SELECT e.identity, s.native_id FROM events e JOIN sessions s ON s.id = e.session WHERE "+condition, args...); err != nil {
			return nil, "", err
		}
	}
	unseen = make([]session.Event, 0, len(events))
	for i := range events {
		if !seen[string(identities[i])] {
			seen[string(identities[i])], unseen = true, append(unseen, events[i])
		}
	}
	return unseen, original, nil
}

// Seqs returns the numbers of a session's events, for those of the identities that it has.
func (r Reader) Seqs(ctx context.Context, s Record, identities []string) (map[string]int, error) {
	seqs := map[string]int{}
	for chunk := range slices.Chunk(identities, idsPerQuery) {
		var hashes [][]byte
		named := map[string]string{}
		for _, identity := range chunk {
			hash := identityOf(s.Key, identity)
			hashes, named[string(hash)] = append(hashes, hash), identity
		}
		condition, args := in("identity", hashes)
		if _, err := all(ctx, r, func(rows *sql.Rows) (seq int, err error) {
			var hash []byte
			var row int64
			if err = rows.Scan(&hash, &row, &seq); row == s.Row {
				seqs[named[string(hash)]] = seq
			}
			return seq, err
		}, "SELECT identity, session, seq FROM events WHERE "+condition, args...); err != nil {
			return nil, err
		}
	}
	return seqs, nil
}

// identityFilter has a bit set for each identity in the store, and for some others. A nil one may have any.
type identityFilter [1 << 20]byte

func (f *identityFilter) place(identity []byte) (*byte, byte) {
	var start [4]byte
	copy(start[:], identity) // it is a hash already
	n := binary.LittleEndian.Uint32(start[:])
	return &f[n/8%uint32(len(f))], 1 << (n % 8)
}

func (f *identityFilter) add(identity []byte) {
	if f != nil {
		bits, bit := f.place(identity)
		*bits |= bit
	}
}

func (f *identityFilter) mayHave(identity []byte) bool {
	if f == nil {
		return true
	}
	bits, bit := f.place(identity)
	return *bits&bit != 0
}

// RememberIdentities spares [Reader.Unseen] nearly all of its queries, if the store is still small.
// Until forget is called, nothing but this Store's transactions may add events of the sessions that it is asked about.
func (s *Store) RememberIdentities(ctx context.Context) (forget func(), err error) {
	const few = 5000
	stored, err := all(ctx, s.Reader, scanValue[[]byte], "SELECT identity FROM events"+limitOf(few))
	if err == nil && len(stored) < few {
		s.listed = &identityFilter{}
		for _, identity := range stored {
			s.listed.add(identity)
		}
	}
	return func() { s.listed = nil }, err
}
