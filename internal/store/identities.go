package store

import (
	"context"
	"database/sql"
	"slices"
)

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
