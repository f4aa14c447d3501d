package index

import (
	"encoding/binary"
	"math/bits"

	"github.com/baton/baton/internal/swar"
)

const recentBits = 13 // the table fits in a second-level cache

// recent has the terms of short words that were met lately. Finding one takes a single line of
// the processor's cache, and in the dictionary four. A word takes the place of whichever was there.
type recent [1 << recentBits]recentWord

type recentWord struct {
	// head, tail and length are the whole word, since head and tail may overlap.
	head, tail    uint64
	length, count uint16
	ids           [3]termID
}

// placeOf returns where a word of 1 to 16 bytes belongs, and whether it is there. If not, it now is, with no terms.
func (r *recent) placeOf(word string) (w *recentWord, found bool) {
	var head, tail uint64
	switch n := len(word); {
	case n >= swar.Width:
		head, tail = uint64(swar.At(word, 0)), uint64(swar.At(word, n-swar.Width))
	case n >= 4:
		head, tail = uint64(binary.LittleEndian.Uint32([]byte(word[:4]))), uint64(binary.LittleEndian.Uint32([]byte(word[n-4:])))
	default:
		head, tail = uint64(word[0])|uint64(word[n/2])<<8, uint64(word[n-1])
	}
	w = &r[(head+bits.RotateLeft64(tail, 29))*0x9E3779B97F4A7C15>>(64-recentBits)]
	if w.head == head && w.tail == tail && int(w.length) == len(word) {
		return w, true
	}
	*w = recentWord{head: head, tail: tail, length: uint16(len(word))}
	return w, false
}
