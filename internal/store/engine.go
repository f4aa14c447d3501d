package store

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/baton/baton/internal/embed"
)

// engine is all that differs between SQLite and PostgreSQL. Every other query, and every migration, is written once.
type engine interface {
	// begin starts a view, or the one transaction that may write. Its caller calls end.
	begin(ctx context.Context, write bool) (tx *sql.Tx, end func(), err error)
	// hold returns an engine that writes under a lock until it is closed, or ErrHeld.
	hold(ctx context.Context, name string) (engine, error)
	close() error

	version(ctx context.Context, r Reader) (int, error)
	// prepare comes before the migrations' transaction.
	prepare(ctx context.Context, r Reader) error
	// migration returns the script that applies one, and records its number.
	migration(number int, file, script string) string

	// bulkInsert returns how a statement begins that inserts many rows.
	bulkInsert() string
	// newest returns a query for a column of the latest snapshots, w, that a FROM clause picks in a scope.
	newest(column, from string, args []any, scope Scope, q WorkQuery) (string, []any)

	// writeIndex stores what the transaction's builder has collected.
	writeIndex(ctx context.Context, tx *Tx) error
	purgeIndex(ctx context.Context, er *Eraser) error
	lookup(ctx context.Context, r Reader, terms []string, visit func(term int, postings []byte)) error
	totals(ctx context.Context, r Reader) (Totals, error)
	compare(ctx context.Context, r Reader, model string, to embed.Vector, sessions []int64, visit func(Position, float32)) error

	// scrub clears the copies of erased rows that a transaction can reach, and purge the rest.
	scrub(ctx context.Context, er *Eraser) error
	purge(ctx context.Context, s *Store, patience time.Duration) (bool, error)
	verify(ctx context.Context, r Reader) error
	size(ctx context.Context, r Reader) (int64, error)
	upkeep
}

// Shared reports whether the store is on PostgreSQL, where other machines may use it too.
func (r Reader) Shared() bool {
	_, local := r.engine.(sqlite)
	return !local
}

// Size returns how many bytes the store takes.
func (r Reader) Size(ctx context.Context) (int64, error) { return r.engine.size(ctx, r) }

// sqlite is a database in a file. Most of its methods are beside the format that they work on.
type sqlite struct {
	db   *sql.DB
	path string
	// borrowed is set if another Store closes db.
	borrowed bool
	// checkpointing is held during [Store.CheckpointAside].
	checkpointing *sync.Mutex
}

func (e sqlite) begin(ctx context.Context, write bool) (*sql.Tx, func(), error) {
	tx, err := e.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: !write})
	return tx, func() { _ = tx.Rollback() }, err // after a commit this does nothing
}

// hold takes no lock: all who use the file have one home, and the lock files there.
func (e sqlite) hold(context.Context, string) (engine, error) {
	e.borrowed = true
	return e, nil
}

func (e sqlite) close() error {
	if e.borrowed {
		return nil
	}
	e.checkpointing.Lock()
	defer e.checkpointing.Unlock()
	return e.db.Close()
}

func (sqlite) version(ctx context.Context, r Reader) (int, error) {
	return one(ctx, r, scanValue[int], "PRAGMA user_version")
}

func (e sqlite) prepare(ctx context.Context, _ Reader) error {
	_, err := e.db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

func (sqlite) migration(number int, _, script string) string {
	return fmt.Sprintf("%s; PRAGMA user_version = %d", script, number)
}

func (sqlite) verify(ctx context.Context, r Reader) error {
	verdict, err := one(ctx, r, scanValue[string], "PRAGMA quick_check(1)")
	if err == nil && verdict != "ok" {
		return Damage{verdict}
	}
	return err
}

func (e sqlite) size(context.Context, Reader) (int64, error) {
	if info, err := os.Stat(e.path); err == nil {
		return info.Size(), nil
	}
	return 0, nil // it has yet to be created
}
