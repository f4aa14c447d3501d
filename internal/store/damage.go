package store

import (
	"errors"
	"fmt"

	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrDamaged is in every error that comes of something stored that is not as it was written.
var ErrDamaged = errors.New("the store is damaged")

// Damage says what is damaged. It is an [ErrDamaged].
type Damage struct{ What string }

func (d Damage) Error() string {
	return fmt.Sprintf("%v (%s); run: baton check --repair", ErrDamaged, d.What)
}

// Is makes it an [ErrDamaged].
func (Damage) Is(target error) bool { return target == ErrDamaged }

func damagef(format string, args ...any) error { return Damage{fmt.Sprintf(format, args...)} }

// diagnosed returns SQLite's word for a damaged file as a [Damage], and any other error as it is.
func diagnosed(err error) error {
	const primary = 0xff
	if e, ok := errors.AsType[*driver.Error](err); ok && (e.Code()&primary == sqlite3.SQLITE_CORRUPT || e.Code()&primary == sqlite3.SQLITE_NOTADB) {
		return Damage{e.Error()}
	}
	return err
}

// OrAbsent turns damage into ErrNotFound, for what the caller can make again.
func OrAbsent(err error) error {
	if errors.Is(err, ErrDamaged) {
		return ErrNotFound
	}
	return err
}

// Despite drops an error that only tells of damage, for a caller that is better served by the rest than by nothing.
func Despite(err error) error {
	if errors.Is(err, ErrDamaged) {
		return nil
	}
	return err
}
