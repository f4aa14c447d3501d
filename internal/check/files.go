package check

import (
	"context"
	"errors"
	"os"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
)

// files looks at those beside the store.
func (x *examination) files() error {
	copies, copiesErr := handoff.DamagedCopies(x.home)
	for _, path := range copies {
		x.found(Copy, path, "it is not the handoff that was saved", func(context.Context, *repair, *store.Tx) (outcome, error) {
			return outcome{text: "saved anew"}, os.RemoveAll(path)
		})
	}
	entries, err := spool.Damaged(x.home)
	for _, path := range entries {
		x.found(Spool, path, "it is no hook's entry, or only part of one", func(_ context.Context, rp *repair, _ *store.Tx) (outcome, error) {
			if info, err := os.Lstat(path); err == nil && (rp.missedSince.IsZero() || info.ModTime().Before(rp.missedSince)) {
				rp.missedSince = info.ModTime()
			}
			return outcome{text: "removed, and the transcripts of that time are read"}, os.RemoveAll(path)
		})
	}
	if forget.ChoresAreDamaged(x.home) {
		x.found(Tombstone, x.home.Erasing(), "it cannot be read, so an erasure cannot end", func(context.Context, *repair, *store.Tx) (outcome, error) {
			return outcome{"the erasure is ended, but may have left live notes in " + x.home.Notes(), true}, forget.DropChores(x.home)
		})
	}
	return errors.Join(copiesErr, err)
}
