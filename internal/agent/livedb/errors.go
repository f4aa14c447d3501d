package livedb

import (
	"errors"
	"fmt"
	"io/fs"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Error says why a database could not be read, or not all of it.
type Error struct {
	Path string
	// Passing is set if a later try may well succeed.
	Passing bool

	what  string
	cause error
}

func (e *Error) Error() string { return e.Path + " " + e.what }

func (e *Error) Unwrap() error { return e.cause }

// layoutError is for tables that a format cannot read. It completes "it has …".
type layoutError string

func (e layoutError) Error() string { return "it has " + string(e) }

func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	e := &Error{Path: path, cause: err, what: "cannot be read: " + err.Error()}
	if denied, ok := errors.AsType[*fs.PathError](err); ok {
		e.what = "cannot be read: " + denied.Err.Error()
	}
	_, unknown := errors.AsType[layoutError](err)
	switch {
	case unknown:
		e.what = fmt.Sprintf("has a schema that this baton does not know (%v), and was skipped; a newer baton may read it", err)
	case isLocked(err), errors.Is(err, errStale):
		e.what, e.Passing = "is locked by another program, and was skipped; the next import will try again", true
	case code(err) == sqlite3.SQLITE_READONLY_ROLLBACK:
		e.what = "was left in the middle of a write, and was skipped; start its agent once, which mends that"
	case code(err) == sqlite3.SQLITE_NOTADB:
		e.what = "is damaged, or not an SQLite database, and was skipped"
	case isDamage(err):
		e.what = "is damaged, and what could not be read was skipped; repair it with its agent, or restore a backup"
	}
	return e
}

func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return sqlite3.SQLITE_OK
}

// primary masks what an extended result code adds.
const primary = 0xff

func isDamage(err error) bool { return code(err)&primary == sqlite3.SQLITE_CORRUPT }

// isLocked includes the moment in which a writer is setting up the log's index.
func isLocked(err error) bool {
	c := code(err)
	return c&primary == sqlite3.SQLITE_BUSY || c == sqlite3.SQLITE_READONLY_RECOVERY || c == sqlite3.SQLITE_READONLY_CANTINIT
}
