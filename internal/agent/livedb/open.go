package livedb

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"modernc.org/sqlite"

	"github.com/baton/baton/internal/safefile"
)

// How long a lock is waited for.
const patience, hookPatience = 2 * time.Second, 50 * time.Millisecond

// magic is how every SQLite database begins.
const magic = "SQLite format 3\x00"

// errStale says that an agent began to write while its database was read without locks.
var errStale = errors.New("it kept changing while it was read")

// Is reports whether a file is an SQLite database.
func Is(path string) bool {
	start, _ := header(path)
	return strings.HasPrefix(start, magic)
}

func header(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 20))
	return string(start), err
}

// Stat is [os.Stat] for a file that may be a database, whose latest changes may be in its log alone.
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil || strings.HasSuffix(path, ".jsonl") {
		return info, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		info = withLog{info, log}
	}
	return info, nil
}

type withLog struct {
	fs.FileInfo
	log fs.FileInfo
}

func (w withLog) Size() int64 { return w.FileInfo.Size() + w.log.Size() }

func (w withLog) ModTime() time.Time {
	if w.log.ModTime().After(w.FileInfo.ModTime()) {
		return w.log.ModTime()
	}
	return w.FileInfo.ModTime()
}

// with runs use on a database, and again if what it read cannot be trusted.
func with(ctx context.Context, path string, wait time.Duration, use func(*DB) error) (err error) {
	const tries = 3
	for range tries {
		db := &DB{Path: path, patience: wait}
		if err = db.open(ctx); err == nil {
			err = use(db)
		}
		stale := err != nil && db.isStale()
		if db.close(); !stale {
			break
		}
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return explain(path, err)
}

func (db *DB) open(ctx context.Context) error {
	options, err := db.options()
	if err != nil {
		return err
	}
	name, err := filepath.Abs(db.Path)
	if err != nil {
		return err
	}
	name = "/" + strings.TrimPrefix(filepath.ToSlash(name), "/") // before a drive letter too
	if db.pool, err = sql.Open("sqlite", "file:"+(&url.URL{Path: name}).EscapedPath()+"?mode=ro"+options); err != nil {
		return err
	}
	if db.conn, err = db.pool.Conn(ctx); err != nil {
		return err
	}
	// A connection that believes itself the last would otherwise remove a log that is spent.
	if err := db.conn.Raw(func(conn any) error {
		_, err := conn.(sqlite.FileControl).FileControlPersistWAL("main", 1)
		return err
	}); err != nil {
		return err
	}
	tables, err := db.Query(ctx, "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
	for _, table := range tables {
		db.tables = append(db.tables, table.Text("name"))
	}
	return err
}

// options chooses how to open the database so that SQLite makes no file. In WAL
// mode even a reader would make the log and its index, the -shm, and leave them
// behind. Where there is no index no agent has the database open, so it is read
// without locks, and [DB.isStale] tells if one came meanwhile.
func (db *DB) options() (string, error) {
	path, err := filepath.EvalSymlinks(db.Path)
	if err != nil {
		return "", err
	}
	before, err := Stat(path)
	if err != nil {
		return "", err
	}
	start, err := header(path)
	if err != nil {
		return "", err
	}
	const writeVersion, wal = 18, 2
	if len(start) <= writeVersion || start[writeVersion] != wal {
		return "", nil
	}
	if safefile.Exists(path+"-wal") && safefile.Exists(path+"-shm") {
		return "&readonly_shm=1", nil
	}
	db.unlocked = before
	if _, logged := before.(withLog); !logged {
		return "&immutable=1", nil
	}
	// In exclusive mode the index is kept in memory, and this file system's locks do nothing.
	system := "unix-none"
	if runtime.GOOS == "windows" {
		system = "win32-none"
	}
	return "&vfs=" + system + "&_pragma=locking_mode(exclusive)", nil
}

// isStale reports whether a database that is read without locks has changed since it was opened.
func (db *DB) isStale() bool {
	if db.unlocked == nil {
		return false
	}
	now, err := Stat(db.Path)
	return err != nil || now.Size() != db.unlocked.Size() || !now.ModTime().Equal(db.unlocked.ModTime())
}

func (db *DB) close() {
	// Nothing was written, so nothing can be lost.
	if db.conn != nil {
		_ = db.conn.Close()
	}
	if db.pool != nil {
		_ = db.pool.Close()
	}
}
