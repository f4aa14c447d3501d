// Package postgres connects package store to PostgreSQL, and makes it behave there
// as SQLite does. Start with [Connect].
//
//   - One transaction writes at a time, among all processes, and sees all that came before it.
//   - A transaction can be used by several goroutines, and while rows of it are open.
//   - Parameters are written ? and ?1, and text may hold any bytes.
//
// It stands on pgx's pgconn alone, since whatever is linked in delays the start of every hook.
package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Views and the writer cannot take every connection, so a single statement gets one
// in the end, even if a transaction is waiting for it.
const (
	mostConnections = 20
	mostViews       = 14
)

const (
	connectPatience = 5 * time.Second
	// turnPatience is how long a transaction waits for its turn.
	turnPatience = 30 * time.Second
)

// ErrUnreached begins the error of a connection that could not be made.
var ErrUnreached = errors.New("cannot connect")

// away is a failure that may pass by itself.
type away struct{ error }

func (a away) Unwrap() error { return a.error }

// IsAway reports whether an error says that the server is out of reach or too busy, and nothing of the request.
func IsAway(err error) bool { return errors.As(err, new(away)) || isBusy(err) }

// IsDenied reports whether an error says that the user lacks a right.
func IsDenied(err error) bool { return hasCode(err, "42501") }

func isBusy(err error) bool { return hasCode(err, "55P03") }

func hasCode(err error, code string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == code
}

// Pool is a process's connections to one database.
type Pool struct {
	// DB is for single statements that are safe to repeat.
	DB *sql.DB

	// locks has a connection for each lock that is held, however many those are.
	locks         *sql.DB
	views, writer chan struct{}
	url           string
	users         int
}

var pools struct {
	sync.Mutex
	byURL map[string]*Pool
}

// Connect returns the pool of a database, which all callers share until the last has closed it.
// No connection is made until one is needed.
func Connect(url string) (*Pool, error) {
	pools.Lock()
	defer pools.Unlock()
	p := pools.byURL[url]
	if p == nil {
		config, err := parse(url)
		if err != nil {
			return nil, err
		}
		config = watching(config)
		p = &Pool{
			DB: sql.OpenDB(connector{config}), locks: sql.OpenDB(connector{config}), url: url,
			views: make(chan struct{}, mostViews), writer: make(chan struct{}, 1),
		}
		p.DB.SetMaxOpenConns(mostConnections)
		p.DB.SetMaxIdleConns(mostConnections)
		p.DB.SetConnMaxIdleTime(5 * time.Minute)
		if pools.byURL == nil {
			pools.byURL = map[string]*Pool{}
		}
		pools.byURL[url] = p
	}
	p.users++
	return p, nil
}

func (p *Pool) share() {
	pools.Lock()
	defer pools.Unlock()
	p.users++
}

// Close gives up one caller's share of the pool.
func (p *Pool) Close() error {
	pools.Lock()
	defer pools.Unlock()
	if p.users--; p.users != 0 {
		return nil
	}
	delete(pools.byURL, p.url)
	return errors.Join(p.DB.Close(), p.locks.Close())
}

// View begins a transaction that sees the database at one instant. Call end once it is over.
func (p *Pool) View(ctx context.Context) (tx *sql.Tx, end func(), err error) {
	return inTurn(ctx, p.views, func() (*sql.Tx, error) { return p.DB.BeginTx(ctx, &sql.TxOptions{ReadOnly: true}) })
}

// Write begins the one transaction that may write. Call end once it is over.
func (p *Pool) Write(ctx context.Context) (tx *sql.Tx, end func(), err error) {
	return inTurn(ctx, p.writer, func() (*sql.Tx, error) { return p.DB.BeginTx(ctx, nil) })
}

// inTurn waits for a place before it takes a connection, so that those who wait hold none.
func inTurn(ctx context.Context, places chan struct{}, begin func() (*sql.Tx, error)) (*sql.Tx, func(), error) {
	select {
	case places <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	case <-time.After(turnPatience):
		return nil, nil, away{fmt.Errorf("it has been busy for %v", turnPatience)}
	}
	tx, err := begin()
	if err != nil {
		<-places
		return nil, nil, err
	}
	return tx, func() {
		_ = tx.Rollback() // after a commit this does nothing
		<-places
	}, nil
}
