package digest

import (
	"hash/maphash"
	"math/bits"

	"github.com/baton/baton/internal/prose"
)

// sketch has a bit for each of some terms. Where each text is held against
// all the rest, it shows most pairs to be unlike without a look at their terms.
type sketch struct {
	bits  uint64
	terms int
}

// sketchSeed differs by process, which changes no answer: a sketch only spares comparisons.
var sketchSeed = maphash.MakeSeed()

func sketchOf(terms prose.Terms) sketch {
	s := sketch{terms: len(terms)}
	for _, term := range terms {
		s.bits |= 1 << (maphash.String(sketchSeed, term) % 64)
	}
	return s
}

// mostShared returns no less than [prose.Terms.Shared] would: a bit that only one has is a term that the other lacks.
func (s sketch) mostShared(other sketch) int {
	return min(s.terms-bits.OnesCount64(s.bits&^other.bits), other.terms-bits.OnesCount64(other.bits&^s.bits))
}
