package postgres

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// settings are those of every connection. The queries are all written for an index, and a
// plan may outlive the statistics that it was made by, so the planner is kept from reading whole
// tables. The keepalives free the locks of a machine that has vanished, and no other timeout may.
const settings = `SET enable_seqscan = off; SET random_page_cost = 1.1; SET jit = off; SET standard_conforming_strings = on;
	SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4; SET idle_session_timeout = 0;
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

const (
	beginView = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	// Each statement sees all that was committed before the lock was won. The number spells "baton".
	beginWrite = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = %d;
		SET LOCAL idle_in_transaction_session_timeout = '2min'; SELECT pg_advisory_xact_lock(422541815662)`
)

const (
	// A connection that has prepared mostStatements is replaced.
	mostStatements = 500
	// mostQueued is how many bytes of changes may wait to be sent.
	mostQueued = 256 << 10
)

type connector struct{ config *pgconn.Config }

func (connector) Driver() driver.Driver { return nil }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	pg, err := pgconn.ConnectConfig(ctx, c.config)
	if err != nil {
		// Each way of connecting that was tried has a line, after its address. The last says the most.
		reason := err.Error()
		reason = reason[strings.LastIndexByte(reason, '\n')+1:]
		if _, after, addressed := strings.Cut(reason, "): "); addressed {
			reason = after
		}
		return nil, cmp.Or[error](ctx.Err(), away{fmt.Errorf("%w: %s", ErrUnreached, reason)})
	}
	if err := c.setUp(ctx, pg); err != nil {
		_ = pg.Close(ctx) // the first error says more
		return nil, cmp.Or[error](ctx.Err(), away{err})
	}
	return &conn{pg: pg, statements: map[string]*pgconn.StatementDescription{}}, nil
}

// setUp has a time limit, since a pooler lets a client log in while its server is away.
func (c connector) setUp(ctx context.Context, pg *pgconn.PgConn) error {
	const oldest = 15
	version := pg.ParameterStatus("server_version")
	var major int
	if _, err := fmt.Sscanf(version, "%d", &major); err == nil && major < oldest {
		return fmt.Errorf("it runs PostgreSQL %s, and baton needs %d or later", version, oldest)
	}
	if encoding := pg.ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s; create the database with ENCODING 'UTF8'", encoding)
	}
	ctx, cancel := context.WithTimeout(ctx, c.config.ConnectTimeout)
	defer cancel()
	err := pg.Exec(ctx, settings).Close()
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w: it took the login, and then gave no answer for %v", ErrUnreached, c.config.ConnectTimeout)
	}
	return err
}

// conn is one connection, of which database/sql calls one method at a time.
//
// In a transaction, changes are queued and sent along with the next query or the commit, so that
// a loop of them costs one round trip. A failure undoes the whole transaction, whenever it is told of.
type conn struct {
	pg         *pgconn.PgConn
	statements map[string]*pgconn.StatementDescription
	// reused is set once it has lain in the pool, where it may have died unnoticed.
	reused bool
	// reading are the rows that are still coming in.
	reading *rows

	// tx is the context of the transaction, if there is one, and failure what has spoilt that.
	tx      context.Context
	failure error
	batch   pgconn.Batch
	queued  []*result
	bytes   int
}

func (c *conn) ResetSession(context.Context) error {
	c.reused = true
	return nil
}

func (c *conn) IsValid() bool {
	return !c.pg.IsClosed() && c.pg.TxStatus() == 'I' && len(c.statements) < mostStatements
}

func (c *conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), connectPatience)
	defer cancel()
	return c.pg.Close(ctx)
}

// fail notes an error, which spoils any transaction.
func (c *conn) fail(ctx context.Context, err error) error {
	if err != nil && c.pg.IsClosed() && ctx.Err() == nil {
		err = away{fmt.Errorf("the connection was lost: %w", err)}
	}
	if c.tx != nil && c.failure == nil {
		c.failure = err
	}
	return err
}

// failAtStart is fail for a statement that has given nothing yet. If the connection had died in the pool, database/sql tries another.
func (c *conn) failAtStart(ctx context.Context, err error) error {
	if err = c.fail(ctx, err); c.tx == nil && c.reused && errors.As(err, new(away)) && !errors.Is(err, errSilent) {
		return driver.ErrBadConn
	}
	return err
}

// ready frees the connection for another statement.
func (c *conn) ready() error {
	if c.reading != nil {
		c.reading.readAhead()
	}
	return c.failure
}

func (c *conn) queue(ctx context.Context, query string, args []driver.NamedValue) (*pgconn.StatementDescription, *result, error) {
	if err := c.ready(); err != nil {
		return nil, nil, err
	}
	s := c.statements[query]
	if s == nil {
		var err error
		if s, err = c.pg.Prepare(ctx, "s"+strconv.Itoa(len(c.statements)), numbered(query), nil); err != nil {
			return nil, nil, c.failAtStart(ctx, err)
		}
		c.statements[query] = s
	}
	if len(args) != len(s.ParamOIDs) {
		return nil, nil, fmt.Errorf("a statement with %d parameters was given %d", len(s.ParamOIDs), len(args))
	}
	values, formats := make([][]byte, len(args)), make([]int16, len(args))
	for i, arg := range args {
		values[i], formats[i] = encode(arg.Value), formatOf(s.ParamOIDs[i])
		c.bytes += len(values[i]) + 16
	}
	wanted := make([]int16, len(s.Fields))
	for i, field := range s.Fields {
		wanted[i] = formatOf(field.DataTypeOID)
	}
	c.batch.ExecPrepared(s.Name, values, formats, wanted)
	r := &result{conn: c}
	c.queued = append(c.queued, r)
	return s, r, nil
}

// send sends the queue, and reads the answers to all but its last few statements.
func (c *conn) send(ctx context.Context, unread int) *pgconn.MultiResultReader {
	answers := c.pg.ExecBatch(ctx, &c.batch)
	for _, r := range c.queued[:len(c.queued)-unread] {
		if !answers.NextResult() {
			break
		}
		r.tag, _ = answers.ResultReader().Close() // answers keeps the error
	}
	c.batch, c.queued, c.bytes = pgconn.Batch{}, nil, 0
	return answers
}

func (c *conn) flush(ctx context.Context) error {
	if err := c.ready(); err != nil || len(c.queued) == 0 {
		return err
	}
	return c.failAtStart(ctx, c.send(ctx, 0).Close())
}

// run runs a script at once, and returns what its last statement did.
func (c *conn) run(ctx context.Context, script string) (driver.Result, error) {
	if err := c.flush(ctx); err != nil {
		return nil, err
	}
	results, err := c.pg.Exec(ctx, script).ReadAll()
	if err != nil || len(results) == 0 {
		return driver.ResultNoRows, c.failAtStart(ctx, err)
	}
	return driver.RowsAffected(results[len(results)-1].CommandTag.RowsAffected()), nil
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 0 {
		return c.run(ctx, query)
	}
	_, r, err := c.queue(ctx, query, args)
	if err == nil && (c.tx == nil || c.bytes > mostQueued) {
		err = c.flush(ctx)
	}
	return r, err
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, _, err := c.queue(ctx, query, args)
	if err != nil {
		return nil, err
	}
	answers := c.send(ctx, 1)
	if !answers.NextResult() {
		return nil, c.failAtStart(ctx, answers.Close())
	}
	c.reading = &rows{ctx: ctx, conn: c, fields: s.Fields, answers: answers}
	return c.reading, nil
}

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	begin := beginView
	if !options.ReadOnly {
		begin = fmt.Sprintf(beginWrite, turnPatience.Milliseconds())
	}
	if _, err := c.run(ctx, begin); err != nil {
		_ = c.Rollback() // it may have begun, and then not won the lock
		return nil, err
	}
	c.tx = ctx
	return c, nil
}

func (c *conn) Commit() error {
	if _, err := c.run(c.tx, "COMMIT"); err != nil {
		_ = c.Rollback() // the first error says more
		return err
	}
	c.tx = nil
	return nil
}

func (c *conn) Rollback() error {
	ctx, cancel := context.WithTimeout(context.Background(), connectPatience)
	defer cancel()
	_ = c.ready() // it is being undone
	c.tx, c.failure, c.batch, c.queued, c.bytes = nil, nil, pgconn.Batch{}, nil, 0
	return c.pg.Exec(ctx, "ROLLBACK").Close()
}

// result is that of a change which may not have been sent yet.
type result struct {
	conn *conn
	tag  pgconn.CommandTag
}

func (r *result) LastInsertId() (int64, error) { return 0, errors.ErrUnsupported }

func (r *result) RowsAffected() (int64, error) {
	if r.conn.tx != nil {
		if err := r.conn.flush(r.conn.tx); err != nil {
			return 0, err
		}
	}
	return r.tag.RowsAffected(), nil
}
