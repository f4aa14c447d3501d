package redact

import (
	"sync"

	"github.com/baton/baton/internal/swar"
)

// A matcher looks for a secret at or near s[at:], where its anchor may stand.
// The index is only a filter, so the matcher checks the anchor itself.
type matcher func(s string, at int) secret

// An index is the prefilter. It goes by the first three bytes of each rule's anchor.
type index struct {
	sieve *swar.Sieve
	// slots hashes them in another way, and so rules out most of what passes the sieve by chance.
	slots   [1 << slotBits]uint16 // 0, or a place in buckets counted from 1
	buckets [][]matcher
}

const (
	anchorLen = 3
	slotBits  = 14
)

var (
	indexOnce   sync.Once
	sharedIndex index
)

// anchors returns the index of every rule, built on first use.
func anchors() *index {
	indexOnce.Do(func() {
		sharedIndex.sieve = swar.NewSieve(anchorLen, false)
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
	return gram * 0x85EBCA6B >> (32 - slotBits)
}

// add registers a rule. Where two match at one place, the earlier one wins.
func (x *index) add(anchor string, match matcher) {
	x.sieve.Add(anchor)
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

// scan returns the secrets in s, in order and apart.
func (x *index) scan(s string) []secret {
	var secrets []secret
	var last secret
	for at := x.candidate(s, 0); at < len(s); at = x.candidate(s, at+1) {
		if hit := x.matchAt(s, at); hit.found() {
			secrets = merge(secrets, hit)
			last = secrets[len(secrets)-1]
		}
		// A secret's head may tell its kind, and its tail may be the start of
		// another. Matching all through its middle would take quadratic time.
		const head = 16
		if at > last.start+head {
			at = max(at, last.end-window)
		}
	}
	return secrets
}

// merge adds hit, joined with the secrets that it overlaps. Of two that start
// together the later names the kind, since its anchor is nearer to the value.
func merge(secrets []secret, hit secret) []secret {
	for n := len(secrets); n > 0 && hit.start < secrets[n-1].end; n-- {
		earlier := secrets[n-1]
		if earlier.start < hit.start {
			hit.start, hit.kind, hit.quote = earlier.start, earlier.kind, earlier.quote
		}
		hit.end = max(hit.end, earlier.end)
		secrets = secrets[:n-1]
	}
	return append(secrets, hit)
}

// candidate returns the next position that may hold an anchor, or len(s).
func (x *index) candidate(s string, from int) int {
	at := x.sieve.Next(s, from)
	for at < len(s) && x.slots[slotAt(s, at)] == 0 {
		at = x.sieve.Next(s, at+1)
	}
	return at
}

// matchAt tries the rules of a candidate position.
func (x *index) matchAt(s string, at int) secret {
	for _, match := range x.buckets[x.slots[slotAt(s, at)]-1] {
		if hit := match(s, at); hit.found() {
			return hit
		}
	}
	return secret{}
}
