package store

import (
	"errors"
	"fmt"
	"strings"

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

// primary masks SQLite's result code to its kind.
const primary = 0xff

func isBusy(err error) bool {
	e, ok := errors.AsType[*driver.Error](err)
	return ok && e.Code()&primary == sqlite3.SQLITE_BUSY
}

// diagnosed returns SQLite's word for a damaged file as a [Damage], and names the usual cause where it cannot make a file longer.
func diagnosed(err error) error {
	const hint = "the disk may be full"
	e, ok := errors.AsType[*driver.Error](err)
	switch {
	case !ok:
	case e.Code()&primary == sqlite3.SQLITE_CORRUPT, e.Code()&primary == sqlite3.SQLITE_NOTADB:
		return Damage{e.Error()}
	case e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE && !strings.Contains(err.Error(), hint):
		return fmt.Errorf("%w; %s", err, hint)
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

// withoutDriver takes the driver's words from around a [Damage].
func withoutDriver(err error) error {
	if damage, ok := errors.AsType[Damage](err); ok {
		return damage
	}
	return err
}

// PassingOver returns a reader that leaves out each row which cannot be read, and tells note of it.
func (r Reader) PassingOver(note func(damage error)) Reader {
	r.passOver = note
	return r
}
