package store

import (
	"context"
	"database/sql"
	"sync"
)

// querier is a database or a transaction.
type querier interface {
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// statements keeps a querier's prepared statements, since SQLite takes longer
// to prepare most of ours than to run them. They are closed with the querier.
type statements struct {
	querier
	lock sync.Mutex
	// idle holds those that are not in use. One statement cannot give two sets of rows at once.
	idle map[string]*sql.Stmt
	// unhurried is set if a statement that has begun may run to its end.
	unhurried bool
}

// mostIdle bounds what a server keeps, since a query with a list has a text for each length.
const mostIdle = 128

func readerOf(q querier, e engine) Reader {
	return Reader{q: &statements{querier: q, idle: map[string]*sql.Stmt{}}, engine: e}
}

// runUnder returns the context for one statement. To watch one that can be cancelled, SQLite's driver starts a goroutine.
func (s *statements) runUnder(ctx context.Context) context.Context {
	if s.unhurried && ctx.Err() == nil {
		return context.Background()
	}
	return ctx
}

// use runs work with a query's statement.
func (s *statements) use(ctx context.Context, query string, work func(*sql.Stmt) error) (err error) {
	s.lock.Lock()
	statement := s.idle[query]
	delete(s.idle, query)
	s.lock.Unlock()
	if statement == nil {
		if statement, err = s.PrepareContext(ctx, query); err != nil {
			return err
		}
	}
	if err = work(statement); err != nil || !s.keep(query, statement) {
		_ = statement.Close() // it would only repeat the error
	}
	return err
}

func (s *statements) keep(query string, statement *sql.Stmt) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	room := s.idle[query] == nil && len(s.idle) < mostIdle
	if room {
		s.idle[query] = statement
	}
	return room
}
