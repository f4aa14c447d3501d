// Package store holds all of baton's SQL. [Open] gives a [Store], whose
// [Store.Update] runs a transaction; both can be read from, through [Reader].
// Whatever returns what was said takes a [Scope]. The database is SQLite, or
// PostgreSQL where the environment names one; what differs is in engine.go.
//
// The layout is in migrations/. A release never edits a migration that has been
// released: it adds the next.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/safefile"
)

// ErrNotFound is returned for something that the store does not have.
var ErrNotFound = errors.New("not found")

// Store is baton's database.
type Store struct {
	Reader
	db *sql.DB
	// path is its file, or its server's address without the password.
	path string
	// builder is used by one transaction at a time, since each holds the write lock.
	builder *index.Builder
}

// Tx is a transaction.
type Tx struct {
	Reader
	tx      *sql.Tx
	builder *index.Builder
	// waiting and running are what [Tx.AppendAside] has left to do.
	waiting []run
	running *lot
}

// Open opens an environment's store for writing, and creates or migrates it if need be.
func Open(ctx context.Context, env config.Env) (*Store, error) {
	if url := env.DatabaseURL(); url != "" {
		return openServer(ctx, url)
	}
	return OpenFile(ctx, env.Home.Database())
}

// OpenFile is like [Open], for the SQLite store at path.
func OpenFile(ctx context.Context, path string) (*Store, error) { return openWith(ctx, path, "normal") }

// OpenDurable is like [Open], but each commit waits until it would survive a power cut.
func OpenDurable(ctx context.Context, env config.Env) (*Store, error) {
	if url := env.DatabaseURL(); url != "" {
		return openServer(ctx, url)
	}
	return openWith(ctx, env.Home.Database(), "full")
}

func openWith(ctx context.Context, path, synchronous string) (*Store, error) {
	// SQLite would create the file readable by all, and gives its other files the same mode.
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := safefile.Append(path, ""); err != nil {
			return nil, err
		}
	}
	// With secure_delete from the first byte on, forgetting can really erase.
	// Rarer checkpoints let an import write each busy page to the database once.
	s, err := connect(path, "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=secure_delete(on)&_pragma=synchronous("+synchronous+")"+
		"&_pragma=wal_autocheckpoint(16000)&_pragma=cache_size(-8000)")
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(s.explain(err), s.Close())
	}
	return s, nil
}

// OpenReadOnly opens the store without ever changing it or waiting long for it.
// A store that does not exist yet reads as an empty one.
func OpenReadOnly(ctx context.Context, env config.Env) (*Store, error) {
	return openReadOnly(ctx, env, 150*time.Millisecond)
}

func openReadOnly(ctx context.Context, env config.Env, patience time.Duration) (s *Store, err error) {
	if url := env.DatabaseURL(); url != "" {
		s, err = connectServer(url)
	} else if Exists(env) {
		// A reader seldom wants a page twice, and memory that is used again costs less than new.
		s, err = connect(env.Home.Database(), fmt.Sprintf("mode=ro&_pragma=cache_size(32)&_pragma=busy_timeout(%d)", patience.Milliseconds()))
	} else {
		return openEmpty(ctx)
	}
	if err != nil {
		return nil, err
	}
	version, err := s.version(ctx)
	if err == nil && version == 0 {
		_ = s.Close() // nothing was read
		return openEmpty(ctx)
	}
	if err == nil {
		err = checkVersion(version)
	}
	if err != nil {
		return nil, errors.Join(s.explain(err), s.Close())
	}
	return s, nil
}

// Exists reports whether there may be a store. It is false only if opening one for writing would create its file.
func Exists(env config.Env) bool {
	_, err := os.Stat(env.Home.Database())
	return !errors.Is(err, fs.ErrNotExist) || env.DatabaseURL() != ""
}

func openEmpty(ctx context.Context) (*Store, error) {
	s, err := connect("empty", "mode=memory")
	if err != nil {
		return nil, err
	}
	s.db.SetMaxOpenConns(1) // each connection would be a database of its own
	return s, s.migrate(ctx)
}

func connect(path, options string) (*Store, error) {
	name := filepath.ToSlash(path)
	if filepath.IsAbs(path) && !strings.HasPrefix(name, "/") {
		name = "/" + name // before a drive letter
	}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: name}).EscapedPath()+"?"+options)
	if err != nil {
		return nil, fmt.Errorf("store %s: %w", path, err)
	}
	return &Store{Reader: readerOf(db, sqlite{db: db, path: path, checkpointing: &sync.Mutex{}}), db: db, path: path, builder: &index.Builder{}}, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.engine.close() }

// Update runs change in a transaction, which is committed if it returns nil.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) error {
	return s.transact(ctx, func(tx *Tx) error {
		// Another process may have migrated the store since this one opened it.
		version, err := tx.version(ctx)
		if err == nil {
			err = checkVersion(version)
		}
		if err != nil {
			return s.explain(err)
		}
		return change(tx)
	})
}

// View runs read against the store as it is at one instant, whatever is written meanwhile.
func (s *Store) View(ctx context.Context, read func(Reader) error) error {
	tx, end, err := s.engine.begin(ctx, false)
	if err != nil {
		return s.explain(err)
	}
	defer end()
	return read(readerOf(tx, s.engine))
}

func (s *Store) transact(ctx context.Context, change func(*Tx) error) error {
	tx, end, err := s.engine.begin(ctx, true)
	if err != nil {
		return s.explain(err)
	}
	defer end()
	t := &Tx{Reader: readerOf(tx, s.engine), tx: tx, builder: s.builder}
	t.q.unhurried, t.listed = !s.Shared(), s.listed
	changed := false
	defer func() {
		if !changed {
			_ = t.running.wait() // there is an error already
			t.builder.Pages()    // what was rolled back, by a panic too, must not reach the next segment
		}
	}()
	if err := change(t); err != nil {
		return err
	}
	if err := t.CatchUp(ctx); err != nil {
		return s.explain(err)
	}
	changed = true
	if err := s.engine.writeIndex(ctx, t); err != nil {
		return s.explain(err)
	}
	return s.explain(tx.Commit())
}

func (s *Store) explain(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), "store ") {
		return err
	}
	return fmt.Errorf("store %s: %w", s.path, diagnosed(err))
}

// Verify reads the whole database, and returns an error if it is damaged.
func (s *Store) Verify(ctx context.Context) error { return s.explain(s.engine.verify(ctx, s.Reader)) }
