package search

// Chunking cuts a session into overlapping chunks. A chunk is a range of events
// and nothing of it is stored, so the cut can be changed at any time.
type Chunking struct {
	// Window is the number of events in a chunk, and Overlap how many it shares with the next.
	Window, Overlap int
}

func (c Chunking) step() int { return c.Window - c.Overlap }

// Range returns the first and last event of a chunk. Both are numbered from 1.
func (c Chunking) Range(chunk int) (from, to int) {
	from = (chunk-1)*c.step() + 1
	return from, from + c.Window - 1
}

// around returns the first and last chunk that an event is in.
func (c Chunking) around(seq int) (first, last int) {
	return c.Count(seq), (seq-1)/c.step() + 1
}

// Count returns how many chunks it takes to cover so many events.
func (c Chunking) Count(events int) int { return (max(0, events-c.Window)+c.step()-1)/c.step() + 1 }

// Of returns the chunk that has an event nearest its middle, in a session of so many events.
func (c Chunking) Of(seq, events int) int {
	first, last := c.around(seq)
	return min((first+last)/2, c.Count(events))
}
