package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store/carve"
)

// Salvaged says what could not be got out of a damaged file.
type Salvaged struct {
	// Torn names the tables that may have lost rows.
	Torn []string
	// Missing has, by table, the ids of lost memories, strikes and the like, as far as the table's index still knew them.
	Missing map[string][]string
}

// Salvage writes all the rows that can be found in the file at from, which it leaves as it is, to a new store at to.
// This process must not have from open as a store. The rows may disagree with each other.
func Salvage(ctx context.Context, from, to string) (result Salvaged, err error) {
	source, err := safefile.Open(from, os.O_RDONLY) // one that is missing has no rows
	if err != nil {
		return result, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return result, err
	}
	file := carve.Open(source, info.Size())
	version := file.UserVersion
	if version < 1 || version > Version {
		version = Version // a store is migrated as soon as it is used
	}
	s, err := createAt(ctx, to, version)
	if err != nil {
		return result, err
	}
	err = s.transact(ctx, func(tx *Tx) (err error) {
		sv := &salvage{Tx: tx, file: file, roots: rootsOf(file)}
		if sv.shapes, err = tx.shapes(ctx); err == nil {
			result, err = sv.run(ctx)
		}
		return err
	})
	if err == nil {
		err = s.migrateTo(ctx, Version)
	}
	return result, errors.Join(err, s.Close())
}

// rootsOf returns the first page of each table and index that the file still names.
func rootsOf(file *carve.File) map[string]uint32 {
	roots := map[string]uint32{}
	note := func(row carve.Row) {
		if len(row.Values) != 5 || !row.HasID || row.Values[0] != "table" && row.Values[0] != "index" {
			return
		}
		name, _ := row.Values[1].(string)
		if root, ok := row.Values[3].(int64); ok {
			roots[name] = uint32(root)
		}
	}
	if !file.Walk(carve.SchemaRoot, note) {
		file.Orphans(note)
		file.Again()
	}
	return roots
}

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
				fits = !f.isID && f.affinity != "TEXT" && f.affinity != "BLOB"
			}
		}
		if !fits {
			return false
		}
	}
	return true
}

type salvage struct {
	*Tx
	file   *carve.File
	roots  map[string]uint32
	shapes []shape
	err    error
}

func (sv *salvage) run(ctx context.Context) (result Salvaged, err error) {
	var torn []shape
	for _, s := range sv.shapes {
		fitted := true
		whole := sv.file.Walk(sv.roots[s.table], func(row carve.Row) { fitted = sv.add(ctx, s, row) && fitted })
		if delete(sv.roots, s.table); !whole || !fitted {
			torn, result.Torn = append(torn, s), append(result.Torn, s.table)
		}
	}
	// What is left are indexes, whose pages must not be taken for a table's.
	indexed := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(sv.roots)) {
		table := strings.TrimSuffix(strings.TrimPrefix(name, "sqlite_autoindex_"), "_1")
		sv.file.Walk(sv.roots[name], func(row carve.Row) {
			if id, ok := row.Values[0].(string); ok && namedBy(table) != "" {
				indexed[table] = append(indexed[table], id)
			}
		})
	}
	sv.file.Orphans(func(row carve.Row) {
		// Two values say too little to tell a row from an entry of an index.
		fitting := slices.DeleteFunc(slices.Clone(torn), func(s shape) bool { return !s.fits(row) })
		if len(fitting) == 1 && (row.HasID || len(row.Values) > 2) {
			sv.add(ctx, fitting[0], row)
		}
	})
	result.Missing = map[string][]string{}
	for table, ids := range indexed {
		kept, err := all(ctx, sv.Reader, scanValue[string], fmt.Sprintf("SELECT %s FROM %s ORDER BY 1", namedBy(table), table))
		sv.err = cmp.Or(sv.err, err)
		if ids = slices.DeleteFunc(ids, func(id string) bool { _, found := slices.BinarySearch(kept, id); return found }); len(ids) > 0 {
			result.Missing[table] = ids
		}
	}
	if slices.ContainsFunc(sv.shapes, func(s shape) bool { return s.table == "tombstone_key" }) {
		// The new store came with a key of its own, which gives way to the one that the tombstones were made with.
		err = sv.exec(ctx, "DELETE FROM tombstone_key WHERE rowid < (SELECT max(rowid) FROM tombstone_key)")
	}
	return result, errors.Join(sv.err, err)
}

// namedBy returns the column by which a user knows a table's rows, or "".
func namedBy(table string) string {
	switch table {
	case "memories", "strikes", "consultations":
		return "id"
	case "sessions":
		return "native_id"
	}
	return ""
}

func (sv *salvage) add(ctx context.Context, s shape, row carve.Row) (fitted bool) {
	if !s.fits(row) {
		return false
	}
	var names []string
	for i, f := range s.fields[:len(row.Values)] {
		if names = append(names, f.name); f.isID {
			row.Values[i] = row.ID
		}
	}
	if sv.err == nil {
		sv.err = sv.exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s) ON CONFLICT DO NOTHING", s.table, strings.Join(names, ", "), strings.Repeat(", ?", len(names)-1)), row.Values...)
	}
	return true
}
