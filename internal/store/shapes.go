package store

import (
	"context"
	"database/sql"

	"github.com/baton/baton/internal/store/carve"
)

// shape is how a table's rows are stored.
type shape struct {
	table  string
	hasIDs bool
	fields []field
}

type field struct {
	name, affinity string
	// isID marks the column that is the rowid, and is stored as NULL.
	isID, nullable, hasDefault bool
}

func (f field) holdsNumbers() bool { return f.affinity != "TEXT" && f.affinity != "BLOB" }

func (r Reader) shapes(ctx context.Context) (shapes []shape, err error) {
	shapes, err = all(ctx, r, func(rows *sql.Rows) (s shape, err error) {
		err = rows.Scan(&s.table, &s.hasIDs)
		return s, err
	}, "SELECT name, NOT wr FROM pragma_table_list WHERE schema = 'main' AND name NOT LIKE 'sqlite%' ORDER BY name")
	for i := 0; i < len(shapes) && err == nil; i++ {
		// Without rowids, the columns of the key are stored first.
		shapes[i].fields, err = all(ctx, r, func(rows *sql.Rows) (f field, err error) {
			err = rows.Scan(&f.name, &f.affinity, &f.isID, &f.nullable, &f.hasDefault)
			return f, err
		}, `SELECT name, type, ?2 AND type = 'INTEGER' AND pk > 0 AND max(pk) OVER () = 1, NOT "notnull" AND pk = 0, dflt_value IS NOT NULL
			FROM pragma_table_info(?1) ORDER BY CASE WHEN ?2 OR pk = 0 THEN cid + 100 ELSE pk END`, shapes[i].table, shapes[i].hasIDs)
	}
	return shapes, err
}

// fits reports whether a row could be one of the table's. One from before a column was added lacks that.
func (s shape) fits(row carve.Row) bool {
	if row.HasID != s.hasIDs || len(row.Values) > len(s.fields) {
		return false
	}
	for i, f := range s.fields {
		fits := f.hasDefault || f.nullable
		if i < len(row.Values) {
			switch row.Values[i].(type) {
			case nil:
				fits = f.isID || f.nullable
			case string:
				fits = f.affinity == "TEXT"
			case []byte:
				fits = f.affinity == "BLOB"
			default:
				fits = !f.isID && f.holdsNumbers()
			}
		}
		if !fits {
			return false
		}
	}
	return true
}
