package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/session"
)

// Reader reads from a store, or from within a transaction.
type Reader struct {
	q      *statements
	engine engine
	// passOver, if set, is told of each row that cannot be read, which is then left out.
	passOver func(error)
	// remembered is set by [Tx.RememberWorks].
	remembered *remembered
	// listed is set by [Store.RememberIdentities].
	listed *identityFilter
}

// Scope is what a caller may see. The zero value sees nothing.
type Scope struct {
	// Projects lists the keys of a project and its aliases. AllProjects overrides it.
	Projects    []string
	AllProjects bool
	Audience    session.Audience
	// Confined marks the scope of a hub's member. It never covers a chat, and
	// covers what holds in every project only with AllProjects.
	Confined bool
}

// Everywhere is the owner's view of all projects.
func Everywhere() Scope { return Scope{AllProjects: true, Audience: session.OwnerOnly} }

// Covers reports whether a place is in scope.
func (s Scope) Covers(p session.Place) bool {
	return (s.AllProjects && (!s.Confined || !p.InChat()) || slices.Contains(s.Projects, p.Project)) && s.Hears(p.Audience)
}

// Hears reports whether the scope's audience may see what was said to another.
func (s Scope) Hears(said session.Audience) bool {
	return s.Audience == session.OwnerOnly || s.Audience == said && said != session.Unknown
}

// where returns the scope as a condition on table. The owner sees every audience.
func (s Scope) where(table string) (condition string, args []any) {
	if s.Audience == session.Unknown {
		return "FALSE", nil
	}
	condition = "TRUE"
	if !s.AllProjects {
		condition, args = in(table+".project", s.Projects)
	} else if s.Confined {
		condition = table + ".project NOT LIKE 'chat-%'"
	}
	if s.Audience != session.OwnerOnly {
		condition, args = condition+" AND "+table+".audience = ?", append(args, s.Audience)
	}
	return condition, args
}

func in[T any](column string, values []T) (condition string, args []any) {
	for _, v := range values {
		args = append(args, v)
	}
	if len(values) == 0 {
		return "FALSE", nil
	}
	return column + " IN (?" + strings.Repeat(", ?", len(values)-1) + ")", args
}

// numbersIn is a list of any length, to be given as JSON. For one of text, leave out the cast.
const numbersIn = "(SELECT CAST(value AS BIGINT) FROM json_each(?))"

// limitOf writes a limit into a query. Given as a parameter, it makes SQLite prepare the query twice.
func limitOf(rows int) string { return " LIMIT " + strconv.Itoa(rows) }

// all runs a query and turns each row into a T.
func all[T any](ctx context.Context, r Reader, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var results []T
	err := r.q.use(ctx, query, func(statement *sql.Stmt) error {
		rows, err := statement.QueryContext(r.q.runUnder(ctx), args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			result, err := scan(rows)
			if err != nil && r.passOver != nil && errors.Is(err, ErrDamaged) {
				r.passOver(withoutDriver(err))
				continue
			} else if err != nil {
				results = nil
				return err
			}
			results = append(results, result)
		}
		return rows.Err()
	})
	return results, diagnosed(withoutDriver(err))
}

// one is like all, for a query that gives one row or ErrNotFound.
func one[T any](ctx context.Context, r Reader, scan func(*sql.Rows) (T, error), query string, args ...any) (T, error) {
	results, err := all(ctx, r, scan, query, args...)
	if len(results) == 0 {
		var none T
		if err == nil {
			err = ErrNotFound
		}
		return none, err
	}
	return results[0], nil
}

// OrZero turns ErrNotFound into the zero value.
func OrZero[T any](value T, err error) (T, error) {
	if errors.Is(err, ErrNotFound) {
		return value, nil
	}
	return value, err
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

func (tx *Tx) exec(ctx context.Context, query string, args ...any) error {
	return tx.q.use(ctx, query, func(statement *sql.Stmt) error {
		_, err := statement.ExecContext(tx.q.runUnder(ctx), args...)
		return diagnosed(err)
	})
}

// millis stores a time in a column.
type millis struct{ *time.Time }

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func (m millis) Scan(value any) error {
	if n, _ := value.(int64); n != 0 {
		*m.Time = time.UnixMilli(n).UTC()
	}
	return nil
}

// inJSON reads a column of JSON into what it points to.
type inJSON struct{ target any }

func (j inJSON) Scan(value any) error {
	text, _ := value.(string)
	return unmarshal([]byte(text), j.target)
}

func unmarshal(data []byte, target any) error {
	if err := json.Unmarshal(data, target); err != nil {
		return damagef("a row cannot be read: %v", err)
	}
	return nil
}

func toJSON(value any) string {
	data, _ := json.Marshal(value) // our own types always encode
	return string(data)
}

var (
	// The archive is most of the store, and worth the slower level. The rest is small, and mostly soon replaced.
	archiver     = sync.OnceValue(func() *zstd.Encoder { return newEncoder(zstd.SpeedDefault, 1) })
	packer       = sync.OnceValue(func() *zstd.Encoder { return newEncoder(zstd.SpeedFastest, 2) })
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(1<<30))
		return d
	})
)

func newEncoder(level zstd.EncoderLevel, atOnce int) *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(atOnce), zstd.WithWindowSize(1<<18)) // the options are valid
	return e
}

func compress(data []byte) []byte {
	const usualRatio = 3
	return archiver().EncodeAll(data, make([]byte, 0, len(data)/usualRatio))
}

func decompress(value any) ([]byte, error) {
	data, _ := value.([]byte)
	return decompressInto(nil, data)
}

func decompressInto(room, data []byte) ([]byte, error) {
	plain, err := decompressor().DecodeAll(data, room[:0])
	if err != nil {
		return nil, damagef("a row cannot be unpacked: %v", err)
	}
	return plain, nil
}

// packed reads a column of compressed JSON into what it points to.
type packed struct{ target any }

func (p packed) Scan(value any) error {
	plain, err := decompress(value)
	if err != nil {
		return err
	}
	return unmarshal(plain, p.target)
}

func scanPacked[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(packed{&value})
	return value, err
}

func pack(value any) []byte { return packer().EncodeAll([]byte(toJSON(value)), nil) }
