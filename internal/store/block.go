package store

import (
	"sync"

	"github.com/baton/baton/session"
)

// blockBytes is the size at which a block is ended. Larger ones compress a
// little better, and make reading one event slower.
const blockBytes = 128 << 10

// block is a run of events, one a line. Its data is compressed while it is in the database.
type block struct {
	firstSeq, lastSeq int
	data              []byte
}

var lineBuffers = sync.Pool{New: func() any { return new([]byte) }}

func blocksOf(events []session.Event) (blocks []block, err error) {
	lines := lineBuffers.Get().(*[]byte)
	defer lineBuffers.Put(lines)
	for next := 0; next < len(events); {
		first := events[next].Seq
		for *lines = (*lines)[:0]; next < len(events) && len(*lines) < blockBytes; next++ {
			if *lines, err = appendLine(*lines, &events[next]); err != nil {
				return nil, err
			}
		}
		blocks = append(blocks, block{firstSeq: first, lastSeq: events[next-1].Seq, data: compress(*lines)})
	}
	return blocks, nil
}
