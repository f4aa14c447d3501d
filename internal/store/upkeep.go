package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/index"
)

// upkeep is what differs between the engines in checking, repairing and shrinking a store.
type upkeep interface {
	// tallyIndex counts every posting in, and says what is wrong with how they are laid out.
	tallyIndex(ctx context.Context, r Reader, tally index.Tally) (faults []string, err error)
	clearIndex(ctx context.Context, tx *Tx) error
	shrink(ctx context.Context, s *Store) (size int64, err error)
}

// shrinkPatience is how long shrinking waits for readers.
const shrinkPatience = 4 * time.Second

// Shrink gives the unused space back to the disk, and returns the size that the store then has.
func (s *Store) Shrink(ctx context.Context) (int64, error) {
	size, err := s.engine.shrink(ctx, s)
	return size, s.explain(err)
}

func (sqlite) tallyIndex(ctx context.Context, r Reader, tally index.Tally) (faults []string, err error) {
	var segment int64
	var before string
	bad := 0
	_, err = all(ctx, r, func(rows *sql.Rows) (bool, error) {
		var in int64
		var filedUnder string
		var data sql.RawBytes
		if err := rows.Scan(&in, &filedUnder, &data); err != nil {
			return false, err
		}
		// A page that is out of order has its postings, and no search finds them.
		first, last, sound := tally.Add(data)
		if !sound || last != filedUnder || in == segment && first <= before {
			bad++
		}
		segment, before = in, filedUnder
		return true, nil
	}, "SELECT p.segment, p.last_term, p.data FROM pages p JOIN segments s ON s.id = p.segment ORDER BY p.segment, p.last_term")
	if bad > 0 {
		faults = append(faults, fmt.Sprintf("%d of its pages cannot be read, or are out of order", bad))
	}
	if err != nil {
		return nil, err
	}
	loose, err := one(ctx, r, scanValue[int], "SELECT count(*) FROM pages WHERE segment NOT IN (SELECT id FROM segments)")
	if loose > 0 {
		faults = append(faults, fmt.Sprintf("%d of its pages are in no segment", loose))
	}
	return faults, err
}

func (sqlite) clearIndex(ctx context.Context, tx *Tx) error {
	return errors.Join(tx.exec(ctx, "DELETE FROM pages"), tx.exec(ctx, "DELETE FROM segments"))
}

// shrink writes the whole database to the log. If a reader is in the way, the file follows at a later checkpoint.
func (e sqlite) shrink(ctx context.Context, s *Store) (int64, error) {
	if err := s.checkRoom(ctx, filepath.Dir(e.path), "to shrink it"); err != nil {
		return 0, err
	}
	if _, err := s.db.ExecContext(ctx, "VACUUM"); err != nil {
		return 0, err
	}
	if _, err := e.purge(ctx, s, shrinkPatience); err != nil {
		return 0, err
	}
	return s.usedBytes(ctx)
}

func (r Reader) usedBytes(ctx context.Context) (int64, error) {
	return one(ctx, r, scanValue[int64], "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
}

func (server) tallyIndex(ctx context.Context, r Reader, tally index.Tally) (faults []string, err error) {
	_, err = all(ctx, r, func(rows *sql.Rows) (bool, error) {
		var stream int64
		var number int
		var shape index.Shape
		var terms string
		err := rows.Scan(&stream, &number, &shape, &terms)
		for term := range strings.FieldsSeq(terms) {
			quoted, position := term, ""
			if colon := strings.LastIndexByte(term, ':'); colon > 0 {
				quoted, position = term[:colon], term[colon+1:]
			}
			frequency, _ := strconv.Atoi(position) // a wrong one shows in the tally
			tally.AddOne(unquoted(quoted), stream, number, frequency, shape)
		}
		return true, err
	}, "SELECT stream, number, shape, terms FROM documents")
	if err != nil {
		return nil, err
	}
	counted, err := OrZero(one(ctx, r, scanValue[bool], "SELECT sessions = (SELECT count(*) FROM sessions) FROM totals"))
	if !counted {
		faults = append(faults, "its count of sessions is wrong")
	}
	return faults, err
}

// unquoted undoes [lexeme].
func unquoted(lexeme string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(lexeme, "'"), "'"), "''", "'"), `\\`, `\`)
}

func (server) clearIndex(ctx context.Context, tx *Tx) error {
	return errors.Join(tx.exec(ctx, "DELETE FROM documents"), tx.exec(ctx, "DELETE FROM totals"), tx.exec(ctx, "INSERT INTO totals SELECT 0, 0, count(*) FROM sessions"))
}

func (e server) shrink(ctx context.Context, s *Store) (int64, error) {
	if done, err := e.rewriteTables(ctx, s, shrinkPatience); err != nil {
		return 0, err
	} else if !done {
		return 0, errors.New("a long transaction keeps it from shrinking for now")
	}
	return s.Size(ctx)
}
