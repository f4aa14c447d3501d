package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store/carve"
	"github.com/baton/baton/session"
)

// Salvaged says what could not be got out of a damaged file.
type Salvaged struct {
	// Torn names the tables that may have lost rows.
	Torn []string
	// Missing has, by table, the ids of lost memories, strikes and the like, as far as the table's index still knew them.
	Missing map[string][]string
	// Sessions says which session each row was, as far as the table's indexes still knew.
	Sessions map[int64]session.Session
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
	result.Sessions = sv.sessionsIndexed()
	indexed := sv.idsIndexed()
	sv.file.Orphans(func(row carve.Row) {
		// Two values say too little to tell a row from an entry of an index.
		fitting := slices.DeleteFunc(slices.Clone(torn), func(s shape) bool { return !s.fits(row) })
		if len(fitting) == 1 && (row.HasID || len(row.Values) > 2) {
			sv.add(ctx, fitting[0], row)
		}
	})
	result.Missing = map[string][]string{}
	for table, ids := range indexed {
		kept, err := all(ctx, sv.Reader, scanValue[string], "SELECT id FROM "+table+" ORDER BY 1")
		sv.err = cmp.Or(sv.err, err)
		if ids = slices.DeleteFunc(ids, func(id string) bool { _, found := slices.BinarySearch(kept, id); return found }); len(ids) > 0 {
			result.Missing[table] = ids
		}
	}
	return result, errors.Join(sv.err, sv.keepKey(ctx), sv.mendKeys(ctx, result.Sessions))
}

// idsIndexed walks all the other indexes, and returns by table the ids that a user knows its rows by.
func (sv *salvage) idsIndexed() map[string][]string {
	indexed := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(sv.roots)) {
		table := strings.TrimSuffix(strings.TrimPrefix(name, "sqlite_autoindex_"), "_1")
		sv.file.Walk(sv.roots[name], func(row carve.Row) {
			if id, ok := row.Values[0].(string); ok && slices.Contains([]string{"memories", "strikes", "consultations"}, table) {
				indexed[table] = append(indexed[table], id)
			}
		})
	}
	return indexed
}

// keepKey has the key that the new store came with give way to the one that the tombstones were made with.
// If that is lost, so are those made with it, and the home's copy of the tombstones brings both back.
func (sv *salvage) keepKey(ctx context.Context) error {
	if !slices.ContainsFunc(sv.shapes, func(s shape) bool { return s.table == "tombstone_key" }) {
		return nil
	}
	return errors.Join(sv.exec(ctx, "DELETE FROM tombstones WHERE kind IN (?, ?) AND (SELECT count(*) FROM tombstone_key) = 1", OfCopy, OfMemory),
		sv.exec(ctx, "DELETE FROM tombstone_key WHERE rowid < (SELECT max(rowid) FROM tombstone_key)"))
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
