package store

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/baton/baton/session"
)

// remembered is what a transaction has read of the snapshots.
type remembered struct {
	// rows has the []int64 that each query gave, and works the work of each row.
	rows, works sync.Map
}

// RememberWorks has the transaction decode each snapshot once, however often it is read. It must then change none.
func (tx *Tx) RememberWorks() { tx.remembered = &remembered{} }

func (r Reader) rememberedWorks(ctx context.Context, condition string, args []any) (works []session.Work, err error) {
	rows, err := remember(&r.remembered.rows, fmt.Sprintf("%s %#v", condition, args), func() ([]int64, error) {
		return all(ctx, r, scanValue[int64], "SELECT w.rowid"+fromWorks+condition+newestWorkFirst, args...)
	})
	for i := 0; i < len(rows) && err == nil; i++ {
		var found []session.Work
		found, err = remember(&r.remembered.works, rows[i], func() ([]session.Work, error) {
			return all(ctx, r, scanWork, selectWork+fromWorks+"w.rowid = ?", rows[i])
		})
		for _, w := range found {
			w.Items = slices.Clone(w.Items)
			works = append(works, w)
		}
	}
	return works, err
}

// remember returns what read gave for a key, and calls it only the first time.
func remember[T any](known *sync.Map, key any, read func() (T, error)) (T, error) {
	once, ok := known.Load(key)
	if !ok {
		once, _ = known.LoadOrStore(key, sync.OnceValues(read))
	}
	return once.(func() (T, error))()
}
