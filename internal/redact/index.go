package redact

import "sync"

// A matcher looks for a secret at or near s[at:], where its anchor may stand.
// The index is only a filter, so the matcher checks the anchor itself.
type matcher func(s string, at int) secret

// An index is the prefilter. It hashes the first three bytes of each rule's
// anchor, so that most positions in a text cost one table look-up.
type index struct {
	slots   [1 << slotBits]uint16 // 0, or a place in buckets counted from 1
	buckets [][]matcher
}

const (
	anchorLen = 3
	slotBits  = 14 // the table fits in a first-level cache
)

var (
	indexOnce   sync.Once
	sharedIndex index
)

// anchors returns the index of every rule, built on first use.
func anchors() *index {
	indexOnce.Do(func() {
		sharedIndex.addProviders()
		sharedIndex.addShapes()
		sharedIndex.addKeywords()
		sharedIndex.addCommands()
		sharedIndex.add("-----BEGIN", matchPrivateKey)
		sharedIndex.add("://", matchURLPassword)
		sharedIndex.addAnyCase("authorization", matchAuthorization)
		sharedIndex.addAnyCase("bearer", matchBearer)
		sharedIndex.addAnyCase("cookie", matchCookie)
	})
	return &sharedIndex
}

func slotAt(s string, i int) uint32 {
	gram := uint32(s[i]) | uint32(s[i+1])<<8 | uint32(s[i+2])<<16
	return gram * 0x9E3779B1 >> (32 - slotBits)
}

// add registers a rule. Where two match at one place, the earlier one wins.
func (x *index) add(anchor string, match matcher) {
	slot := &x.slots[slotAt(anchor, 0)]
	if *slot == 0 {
		x.buckets = append(x.buckets, nil)
		*slot = uint16(len(x.buckets))
	}
	x.buckets[*slot-1] = append(x.buckets[*slot-1], match)
}

// addAnyCase registers a rule under every casing of its lower-case anchor.
func (x *index) addAnyCase(anchor string, match matcher) {
	for capitals := range 1 << anchorLen {
		gram := []byte(anchor[:anchorLen])
		for i := range gram {
			if capitals>>i&1 == 1 {
				gram[i] -= 'a' - 'A'
			}
		}
		x.add(string(gram), match)
	}
}

// next returns the first secret whose anchor is in s[from:].
func (x *index) next(s string, from int) secret {
	for at := x.candidate(s, from); at < len(s); at = x.candidate(s, at+1) {
		hit := x.matchAt(s, at)
		if !hit.found() {
			continue
		}
		// A value found by its place may have a shape too, which names it
		// better and may reach further, as a key block does.
		if hit.start > at {
			if shape := x.matchAt(s, hit.start); shape.found() && shape.start == hit.start {
				hit.kind, hit.end = shape.kind, max(hit.end, shape.end)
			}
		}
		return hit
	}
	return secret{}
}

// candidate returns the next position that may hold an anchor, or len(s).
func (x *index) candidate(s string, from int) int {
	for rest := s[from:]; len(rest) >= anchorLen; rest = rest[1:] {
		if x.slots[slotAt(rest, 0)] != 0 {
			return len(s) - len(rest)
		}
	}
	return len(s)
}

func (x *index) matchAt(s string, at int) secret {
	if at+anchorLen > len(s) {
		return secret{}
	}
	if slot := x.slots[slotAt(s, at)]; slot != 0 {
		for _, match := range x.buckets[slot-1] {
			if hit := match(s, at); hit.found() {
				return hit
			}
		}
	}
	return secret{}
}
