package store

import (
	"context"
	"fmt"
	"time"
)

// scrub has nothing to do: old rows stay where they are until purge.
func (server) scrub(context.Context, *Eraser) error { return nil }

func (e server) purge(ctx context.Context, s *Store, patience time.Duration) (bool, error) {
	era, err := one(ctx, s.Reader, scanValue[Era], "SELECT coalesce(max(id), 0) FROM erasures WHERE NOT purged")
	if err != nil || era == 0 {
		return err == nil, err
	}
	if done, err := e.rewriteTables(ctx, s, patience); err != nil || !done {
		return false, err
	}
	err = s.Update(ctx, func(tx *Tx) error {
		return tx.exec(ctx, "UPDATE erasures SET purged = TRUE WHERE id <= ? AND NOT purged", era)
	})
	return err == nil, err
}

// rewriteTables writes each table that holds text anew, with its indexes. A plain VACUUM would
// only mark the old rows' space as free, and never takes a term out of a GIN index.
func (e server) rewriteTables(ctx context.Context, s *Store, patience time.Duration) (bool, error) {
	if alone, err := s.outwait(ctx, patience); err != nil || !alone {
		return false, err
	}
	tables, err := all(ctx, s.Reader, scanValue[string], "SELECT relname "+ownTables+" AND relname IN (SELECT value FROM json_each(?)) ORDER BY relname", toJSON(tablesWithText()))
	if err != nil {
		return false, err
	}
	for _, table := range tables {
		if done, err := e.rewriteTable(ctx, s.Reader, table, patience); err != nil || !done {
			return false, err
		}
	}
	return true, nil
}

// rewriteTable looks at the table's file, since VACUUM passes over a table that is not the user's with a mere warning.
func (e server) rewriteTable(ctx context.Context, r Reader, table string, patience time.Duration) (bool, error) {
	const file = "SELECT relfilenode " + ownTables + " AND relname = ?"
	before, err := one(ctx, r, scanValue[string], file, table)
	if err != nil {
		return false, err
	}
	if done, err := e.pool.Maintain(ctx, "VACUUM FULL "+table, patience); err != nil || !done {
		return false, err
	}
	after, err := one(ctx, r, scanValue[string], file, table)
	if after == before {
		err = fmt.Errorf("the server did not write the table %s anew; %s", table, mustOwn)
	}
	return err == nil, err
}

func tablesWithText() (tables []string) {
	for table, fate := range fates() {
		if fate != holdsNoText {
			tables = append(tables, table)
		}
	}
	return tables
}

// outwait reports whether, within patience, all have ended who could keep rows that are deleted by now
// from being left behind: the readers of this database, and the writers of any on the server.
func (s *Store) outwait(ctx context.Context, patience time.Duration) (bool, error) {
	horizon, err := one(ctx, s.Reader, scanValue[string], "SELECT pg_snapshot_xmax(pg_current_snapshot())")
	for deadline := time.Now().Add(patience); err == nil; time.Sleep(10 * time.Millisecond) {
		var alone bool
		alone, err = one(ctx, s.Reader, scanValue[bool], `SELECT pg_snapshot_xmin(pg_current_snapshot()) >= ?1::xid8 AND NOT EXISTS (
			SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL AND age(backend_xmin) > age(?1::xid8::xid))`, horizon)
		if alone || time.Now().After(deadline) {
			return alone, err
		}
	}
	return false, err
}
