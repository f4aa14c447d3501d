package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// VerifyFully is like [Store.Verify]. In a file it also compares each table with its indexes, and with the migrations.
func (r Reader) VerifyFully(ctx context.Context) error {
	if r.Shared() {
		return r.engine.verify(ctx, r)
	}
	verdict, err := one(ctx, r, scanValue[string], "PRAGMA integrity_check(1)")
	if err != nil {
		return err
	} else if verdict != "ok" {
		return Damage{strings.TrimPrefix(strings.Join(strings.Fields(verdict), " "), "*** in database main *** ")}
	}
	if err := r.verifySchema(ctx); err != nil {
		return err
	}
	if keys, err := one(ctx, r, scanValue[int], "SELECT count(*) FROM tombstone_key"); err != nil {
		return err
	} else if keys == 0 {
		return Damage{"it has no key for its tombstones"}
	}
	return r.verifyNumbers(ctx)
}

// verifySchema looks for a table, an index or a column that is missing.
func (r Reader) verifySchema(ctx context.Context) error {
	model, err := openEmpty(ctx)
	if err != nil {
		return err
	}
	defer model.Close()
	const parts = `SELECT type || ' ' || name FROM sqlite_schema UNION ALL
		SELECT 'column ' || t.name || '.' || c.name || ' of type ' || c.type FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`
	wanted, wantedErr := all(ctx, model.Reader, scanValue[string], parts)
	found, err := all(ctx, r, scanValue[string], parts)
	if wanted = slices.DeleteFunc(wanted, func(part string) bool { return slices.Contains(found, part) }); len(wanted) > 0 && err == nil {
		return Damage{"it has no " + wanted[0]}
	}
	return errors.Join(wantedErr, err)
}

// verifyNumbers looks for text where a number belongs. SQLite sees no fault in that, and no query of ours gets past it.
func (r Reader) verifyNumbers(ctx context.Context) error {
	shapes, err := r.shapes(ctx)
	for _, s := range shapes {
		wrong := "FALSE"
		for _, f := range s.fields {
			if f.holdsNumbers() {
				wrong += fmt.Sprintf(" OR typeof(%q) IN ('text', 'blob')", f.name)
			}
		}
		if found, err := one(ctx, r, scanValue[bool], fmt.Sprintf("SELECT EXISTS (SELECT 1 FROM %q WHERE %s)", s.table, wrong)); err != nil {
			return err
		} else if found {
			return damagef("its table %s has text in the place of a number", s.table)
		}
	}
	return err
}

// VerifyArchive returns a [Damage] if a block fails its checksum.
func (r Reader) VerifyArchive(ctx context.Context) error {
	_, err := all(ctx, r, func(rows *sql.Rows) (none struct{}, err error) {
		var data sql.RawBytes
		if err = rows.Scan(&data); err == nil {
			_, err = decompress([]byte(data))
		}
		return none, err
	}, "SELECT data FROM blocks")
	if errors.Is(err, ErrDamaged) {
		return Damage{"a block of the archive cannot be read"}
	}
	return err
}
