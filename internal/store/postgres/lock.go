package postgres

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"errors"
)

// Lock is an advisory lock, which lasts as long as its connection. Its holder writes
// through that same connection, and so can commit nothing once the lock is lost.
type Lock struct {
	pool *Pool
	conn *sql.Conn
	key  int64
}

// TryLock takes the lock with a name. It returns nil if another has it.
func (p *Pool) TryLock(ctx context.Context, name string) (*Lock, error) {
	sum := sha256.Sum256([]byte("baton " + name))
	for {
		conn, err := p.locks.Conn(ctx)
		if err != nil {
			return nil, err
		}
		l := &Lock{pool: p, conn: conn, key: int64(binary.BigEndian.Uint64(sum[:]))}
		var ours bool
		switch err := conn.QueryRowContext(ctx, "SELECT pg_try_advisory_lock(?)", l.key).Scan(&ours); {
		case errors.Is(err, driver.ErrBadConn): // it had died while idle, and is now out of the pool
		case err != nil:
			l.discard()
			return nil, err
		case !ours:
			return nil, conn.Close()
		default:
			p.share()
			return l, nil
		}
	}
}

// Write is like [Pool.Write], but fails if the lock has been lost.
func (l *Lock) Write(ctx context.Context) (tx *sql.Tx, end func(), err error) {
	tx, end, err = inTurn(ctx, l.pool.writer, func() (*sql.Tx, error) { return l.conn.BeginTx(ctx, nil) })
	if errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone) {
		err = away{errors.New("the connection was lost, and with it a lock; try again")}
	}
	return tx, end, err
}

// Release gives the lock up, and with it its share of the pool.
func (l *Lock) Release() error {
	ctx, cancel := context.WithTimeout(context.Background(), connectPatience)
	defer cancel()
	if _, err := l.conn.ExecContext(ctx, "SELECT pg_advisory_unlock(?)", l.key); err != nil || l.conn.Close() != nil {
		l.discard()
	}
	return l.pool.Close()
}

// discard ends the connection, and so any lock that it has.
func (l *Lock) discard() {
	_ = l.conn.Raw(func(any) error { return driver.ErrBadConn }) // which is how database/sql is told
}
