package ingest

import (
	"context"
	"sync"

	"github.com/baton/baton/internal/agent"
)

// How many bytes of transcripts may be read and not yet stored. A short lead keeps them in the
// processor's cache. A commit takes one core alone, so the other then gets on with a longer one.
const (
	usualLead  = 4 << 20
	commitLead = 14 << 20
)

// piece is a cleaned batch of a file.
type piece struct {
	file  *unreadFile
	batch agent.Batch
	// last marks the end of the file, or of as much as could be read before err.
	last bool
	err  error
}

// weight is about how many bytes were read for the piece. A small file may be a compressed one.
func (p piece) weight() int64 {
	const least, most = 256 << 10, 4 << 20
	return min(max(p.file.size, least), most)
}

// readAhead parses and cleans files on another core while its caller stores them.
type readAhead struct {
	changed      *sync.Cond
	waiting      []piece
	weight, lead int64
	// over is set when no more will be read.
	over bool
}

// startReading reads until all files are read or ctx ends.
func startReading(ctx context.Context, files []*unreadFile) *readAhead {
	r := &readAhead{changed: sync.NewCond(&sync.Mutex{}), lead: usualLead}
	end := func() { r.change(func() { r.over = true }) }
	context.AfterFunc(ctx, end)
	go func() {
		defer end()
		for _, f := range files {
			// Each batch is held back until it is known whether it is the last.
			held := piece{file: f}
			err := f.read(ctx, func(batch agent.Batch) error {
				if held.batch.Cursor != nil {
					r.put(held)
				}
				held.batch = batch
				return ctx.Err()
			})
			if held.last, held.err = true, err; ctx.Err() != nil {
				return
			}
			r.put(held)
		}
	}()
	return r
}

func (r *readAhead) change(edit func()) {
	r.changed.L.Lock()
	defer r.changed.L.Unlock()
	edit()
	r.changed.Broadcast()
}

// put adds a piece, and waits until there is room for another.
func (r *readAhead) put(p piece) {
	r.change(func() { r.waiting, r.weight = append(r.waiting, p), r.weight+p.weight() })
	r.change(func() {
		for r.weight > r.lead && !r.over {
			r.changed.Wait()
		}
	})
}

// more waits for the next piece, and reports whether there is one.
func (r *readAhead) more() (more bool) {
	r.change(func() {
		for len(r.waiting) == 0 && !r.over {
			r.changed.Wait()
		}
		more = len(r.waiting) > 0
	})
	return more
}

// take returns the piece that [readAhead.more] has waited for.
func (r *readAhead) take() (p piece) {
	r.change(func() {
		p, r.waiting[0] = r.waiting[0], piece{}
		r.waiting, r.weight = r.waiting[1:], r.weight-p.weight()
	})
	return p
}

func (r *readAhead) setLead(bytes int64) { r.change(func() { r.lead = bytes }) }
