package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// salvage moves a damaged file aside, and leaves a store of all the rows that it still has.
func (rp *repair) salvage(ctx context.Context, p Problem) error {
	home := rp.Env.Home
	tombstones, err := forget.ReadCopy(home)
	if err != nil && !errors.Is(err, forget.ErrBadCopy) {
		return err
	}
	var got store.Salvaged
	kept := store.KeptAs(home, "damaged")
	if err := store.Replace(ctx, home, kept, func(path string) (err error) {
		if got, err = store.Salvage(ctx, home.Database(), path); err != nil {
			return err
		}
		return change(ctx, path, func(s *store.Store) error {
			return s.Update(ctx, func(tx *store.Tx) error {
				return errors.Join(tombstones.Reinstate(ctx, tx, home, false), replica.Restart(ctx, tx), tx.ReapplyAll(ctx))
			})
		})
	}); err != nil {
		return fmt.Errorf("salvage %s: %w", home.Database(), err)
	}
	o := outcome{text: "every row that could be read is in a new file"}
	if info, gone := os.Stat(kept); gone == nil && info.Size() == 0 {
		o.text, err = "a new one is begun", safefile.Remove(kept)
	}
	rp.done.Kept, rp.indexed, rp.reread = kept, got.Sessions, true
	rp.note(p, o)
	if slices.Contains(got.Torn, "transcripts") {
		rp.missedSince = time.Unix(0, 0)
	}
	rp.noteTorn(got)
	return err
}

// noteTorn names the losses that no later round can, since nothing else in the store tells of those rows.
func (rp *repair) noteTorn(got store.Salvaged) {
	nouns := map[string]string{
		"memories": "memories and proposals", "strikes": "struck lines", "memos": "advisers' memos", "consultations": "live consultations",
		"checkouts": "aliases of projects", "reviews": "marks as reviewed", "compressions": "write-ups by a model", "remnants": "accounts of expired sessions",
		"injections": "records of what sessions were given", "reports": "reports of other devices", "log": "earlier entries of the log",
		"members": "members of the hub", "sessions": "sessions whose transcripts are gone",
	}
	var doubtful []string
	for _, table := range got.Torn {
		if missing := got.Missing[table]; len(missing) > 0 {
			rp.note(Problem{Part: Database, Ref: "table " + table, What: "not all of it could be read"},
				outcome{"these " + nouns[table] + " are missing: " + strings.Join(missing, ", "), true})
		} else if nouns[table] != "" {
			doubtful = append(doubtful, nouns[table])
		}
	}
	if len(doubtful) > 0 {
		rp.note(Problem{Part: Database, What: "not all of it could be read"}, outcome{"if it had any, these may be missing: " + strings.Join(doubtful, "; "), true})
	}
}

func change(ctx context.Context, path string, work func(*store.Store) error) error {
	s, err := store.OpenFile(ctx, path)
	if err != nil {
		return err
	}
	return errors.Join(work(s), s.Close())
}
