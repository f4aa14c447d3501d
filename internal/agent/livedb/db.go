package livedb

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"
)

// DB is an agent's database, open for reading.
type DB struct {
	Path string

	pool     *sql.DB
	conn     *sql.Conn
	tables   []string
	patience time.Duration
	// unlocked is how the file stood, if it was opened without locks.
	unlocked fs.FileInfo
}

// Has reports whether there is a table of that name.
func (db *DB) Has(table string) bool { return slices.Contains(db.tables, table) }

// Table is the names of a table's columns.
type Table []string

// Table probes a table. It is an error if that, or a needed column, is missing.
func (db *DB) Table(ctx context.Context, name string, needed ...string) (Table, error) {
	if !db.Has(name) {
		return nil, layoutError("no table " + name)
	}
	rows, err := db.Query(ctx, "SELECT name FROM pragma_table_xinfo(?)", name)
	if err != nil {
		return nil, err
	}
	var table Table
	for _, row := range rows {
		table = append(table, row.Text("name"))
	}
	for _, column := range needed {
		if !table.Has(column) {
			return nil, layoutError("no column " + name + "." + column)
		}
	}
	return table, nil
}

// Has reports whether there is a column of that name.
func (t Table) Has(column string) bool { return slices.Contains(t, column) }

// Select lists, for a query, those of the columns that the table has.
func (t Table) Select(columns ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(columns), func(c string) bool { return !t.Has(c) }), ", ")
}

// Query returns all the rows of a query. Keep it to about one session's worth:
// the agent may have to wait for it.
func (db *DB) Query(ctx context.Context, query string, args ...any) ([]Row, error) {
	// SQLite's own waiting would not heed ctx.
	for deadline := time.Now().Add(db.patience); ; time.Sleep(5 * time.Millisecond) {
		rows, err := db.query(ctx, query, args)
		if !isLocked(err) || time.Now().After(deadline) {
			return rows, err
		}
	}
}

func (db *DB) query(ctx context.Context, query string, args []any) ([]Row, error) {
	rows, err := db.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var all []Row
	targets := make([]any, len(columns))
	for rows.Next() {
		row := Row{columns, make([]any, len(columns))}
		for i := range targets {
			targets[i] = &row.values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Row is a row of a result. A column that it lacks reads as NULL does: as zero.
// SQLite lets any column hold any type, so each getter converts.
type Row struct {
	columns []string
	values  []any
}

func (r Row) value(column string) any {
	if i := slices.Index(r.columns, column); i >= 0 {
		return r.values[i]
	}
	return nil
}

// IsNull reports whether a column is NULL or absent.
func (r Row) IsNull(column string) bool { return r.value(column) == nil }

// Text returns a column's bytes, NULs included.
func (r Row) Text(column string) string {
	switch value := r.value(column).(type) {
	case nil:
		return ""
	case string:
		return value
	case []byte:
		return string(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}

// Float returns a column as a number.
func (r Row) Float(column string) float64 {
	if value, ok := r.value(column).(float64); ok {
		return value
	}
	value, _ := strconv.ParseFloat(r.Text(column), 64)
	return value
}

// Int returns a column as a whole number.
func (r Row) Int(column string) int64 {
	if value, ok := r.value(column).(int64); ok {
		return value
	}
	return int64(r.Float(column))
}

// Stamp returns all the row's values, for [Session.Stamp].
func (r Row) Stamp() string {
	var stamp strings.Builder
	for _, column := range r.columns {
		stamp.WriteString(r.Text(column) + "\x00")
	}
	return stamp.String()
}
