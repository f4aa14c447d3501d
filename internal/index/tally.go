package index

import (
	"bytes"
	"hash/maphash"
)

// Tally sums up each stream's postings, whatever segments and pages they are in.
// Two indexes of the same documents cancel out.
type Tally struct {
	seed maphash.Seed
	sums map[int64]uint64
}

// NewTally returns an empty tally.
func NewTally() Tally { return Tally{maphash.MakeSeed(), map[int64]uint64{}} }

// Add counts a page's postings in. It returns the page's first and last terms, and whether it is well formed.
func (t Tally) Add(page []byte) (first, last string, sound bool) { return t.count(page, 1) }

// Subtract counts a page's postings out.
func (t Tally) Subtract(page []byte) { t.count(page, ^uint64(0)) }

// AddOne counts one posting in.
func (t Tally) AddOne(term string, stream int64, number, frequency int, shape Shape) {
	t.sums[stream] += t.hash(maphash.String(t.seed, term), number, frequency, shape)
}

func (t Tally) hash(ofTerm uint64, number, frequency int, shape Shape) uint64 {
	const mostTold = 1000 // not every engine counts on for ever
	return maphash.Comparable(t.seed, [4]uint64{ofTerm, uint64(number), uint64(min(frequency, mostTold)), uint64(shape)})
}

func (t Tally) count(page []byte, sign uint64) (_, _ string, sound bool) {
	var first, last []byte
	sound = len(page) > 0
	for term, postings := range Entries(page) {
		if sound = sound && bytes.Compare(last, term) < 0; first == nil {
			first = term
		}
		last = term
		ofTerm := maphash.Bytes(t.seed, term)
		for run := range Runs(postings) {
			var sum uint64
			found := 0
			run.Each(func(number, frequency int, shape Shape) {
				found++
				sum += t.hash(ofTerm, number, frequency, shape)
			})
			t.sums[run.Stream] += sign * sum
			sound = sound && found == run.Count
		}
	}
	return string(first), string(last), sound
}

// Uneven returns the streams whose postings have not cancelled out.
func (t Tally) Uneven() (streams []int64) {
	for stream, sum := range t.sums {
		if sum != 0 {
			streams = append(streams, stream)
		}
	}
	return streams
}
