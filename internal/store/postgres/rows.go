package postgres

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"
)

// rows are read as they come in, unless the connection is needed for another statement.
type rows struct {
	ctx     context.Context
	conn    *conn
	fields  []pgconn.FieldDescription
	answers *pgconn.MultiResultReader
	ahead   [][]driver.Value
	err     error
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.fields))
	for i, field := range r.fields {
		names[i] = field.Name
	}
	return names
}

func (r *rows) Next(row []driver.Value) error {
	if len(r.ahead) > 0 {
		copy(row, r.ahead[0])
		r.ahead = r.ahead[1:]
	} else if !r.read(row) {
		return cmp.Or(r.Close(), io.EOF)
	}
	return nil
}

func (r *rows) read(row []driver.Value) bool {
	if r.conn.reading != r || !r.answers.ResultReader().NextRow() {
		return false
	}
	for i, value := range r.answers.ResultReader().Values() {
		row[i] = decode(value, r.fields[i].DataTypeOID)
	}
	return true
}

func (r *rows) readAhead() {
	for row := make([]driver.Value, len(r.fields)); r.read(row); row = make([]driver.Value, len(r.fields)) {
		r.ahead = append(r.ahead, row)
	}
	_ = r.Close() // Next returns the error
}

func (r *rows) Close() error {
	if c := r.conn; c.reading == r {
		c.reading, r.err = nil, c.fail(r.ctx, r.answers.Close())
	}
	return r.err
}

// statement is only its text, since a connection prepares each one that it meets.
type statement struct {
	conn  *conn
	query string
}

func (c *conn) Prepare(query string) (driver.Stmt, error) { return statement{c, query}, nil }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

func (statement) Close() error  { return nil }
func (statement) NumInput() int { return -1 }

// database/sql wants these, but calls the ones that take a context.

func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }
func (*conn) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }
