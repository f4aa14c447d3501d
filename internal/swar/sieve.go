package swar

const sieveBits = 15 // the table fits in a first-level cache

// Sieve finds the places in a text where one of some anchors may begin. It hashes
// the first bytes of each, so that every place costs one look-up however many they are.
type Sieve struct {
	length int
	// factor is shifted so that the bytes after the first length overflow, and leave the hash alone.
	factor, fold uint32
	marked       [1 << sieveBits]bool
}

// NewSieve returns one that goes by the first length bytes of its anchors, at most four.
func NewSieve(length int, anyCase bool) *Sieve {
	s := &Sieve{length: length, factor: uint32(0x9E3779B1) << (8 * (4 - length))}
	if anyCase {
		s.fold = 0x20202020
	}
	return s
}

// Add adds an anchor.
func (s *Sieve) Add(anchor string) { s.marked[s.slot(s.head(anchor))] = true }

// Next returns the first place from an offset on where an anchor may begin, or len(text).
func (s *Sieve) Next(text string, from int) int {
	for ; from+Width <= len(text); from += 4 {
		switch g := At(text, from); {
		case s.marked[s.slot(g)]:
			return from
		case s.marked[s.slot(g>>8)]:
			return from + 1
		case s.marked[s.slot(g>>16)]:
			return from + 2
		case s.marked[s.slot(g>>24)]:
			return from + 3
		}
	}
	for ; from+s.length <= len(text); from++ {
		if s.marked[s.slot(s.head(text[from:]))] {
			return from
		}
	}
	return len(text)
}

func (s *Sieve) slot(g Group) uint32 { return (uint32(g) | s.fold) * s.factor >> (32 - sieveBits) }

func (s *Sieve) head(text string) (g Group) {
	for i := range s.length {
		g |= Group(text[i]) << (8 * i)
	}
	return g
}
