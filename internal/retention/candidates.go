package retention

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// family is a session with its subagents, which go together.
type family struct {
	sessions []store.Record
	ended    time.Time
	bytes    int64
	kept     bool
}

// candidates are the families that may go, oldest first.
type candidates struct {
	families []family
	// archive is the bytes of all events that have not been taken, those that must stay included.
	archive int64
}

func candidatesIn(ctx context.Context, r store.Reader) (*candidates, error) {
	needed, err := handoff.Needs(ctx, r)
	if err != nil {
		return nil, err
	}
	holdings, err := r.Holdings(ctx)
	c, places := &candidates{}, map[session.Key]int{}
	for _, h := range holdings {
		head := session.Key{Agent: h.Agent, Source: h.Source, ID: cmp.Or(h.Parent, h.ID)}
		if _, met := places[head]; !met {
			places[head], c.families = len(c.families), append(c.families, family{kept: needed[head]})
		}
		f := &c.families[places[head]]
		f.sessions, f.ended, f.bytes = append(f.sessions, h.Record), h.Ended, f.bytes+h.Bytes
		f.kept = f.kept || h.Open || h.Stage != store.Closed || h.Unsent
		c.archive += h.Bytes
	}
	c.families = slices.DeleteFunc(c.families, func(f family) bool { return f.kept })
	slices.SortStableFunc(c.families, func(a, b family) int { return a.ended.Compare(b.ended) })
	return c, err
}

func (c *candidates) take(wanted func(family) bool) (taken []family) {
	c.families = slices.DeleteFunc(c.families, func(f family) bool {
		goes := wanted(f)
		if goes {
			taken, c.archive = append(taken, f), c.archive-f.bytes
		}
		return goes
	})
	return taken
}

// outlived takes those that are too old.
func (c *candidates) outlived(k Keeper) []family {
	return c.take(func(f family) bool { return k.Settings.Outlived(f.ended, k.Now) })
}

// enough takes the oldest, until a store of some size would be a tenth below its cap if it were all
// archive. Some of it stays, so this takes too few rather than too many. Under the cap it takes none.
func (c *candidates) enough(k Keeper, size int64) []family {
	if k.Settings.Excess(size) == 0 {
		return nil
	}
	const aim = 0.9
	stays := int64(float64(c.archive) * aim * k.Settings.MaxMB * 1e6 / float64(size))
	return c.take(func(family) bool { return c.archive > stays })
}

// share returns about how much of a store of some size is owed to families that have been taken.
func (c *candidates) share(taken []family, size int64) int64 {
	var bytes int64
	for _, f := range taken {
		bytes += f.bytes
	}
	return int64(float64(size) * float64(bytes) / float64(max(1, bytes+c.archive)))
}
