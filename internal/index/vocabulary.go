package index

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"github.com/baton/baton/internal/swar"
)

// termID numbers a term within a vocabulary.
type termID = uint32

// vocabulary remembers which terms each word has, since working them out is slow.
type vocabulary struct {
	words, terms dictionary
	// ids holds the terms of all words, and starts says where each word's begin and the last one's end.
	ids    []termID
	starts []uint32
	recent *recent
}

// idsOf returns the terms of a word. They hold until the next call.
func (v *vocabulary) idsOf(word string) []termID {
	if len(word) > 2*swar.Width {
		return v.lookUp(word)
	}
	if v.recent == nil {
		v.recent = &recent{}
	}
	w, found := v.recent.placeOf(word)
	if !found {
		ids := v.lookUp(word)
		if len(ids) > len(w.ids) {
			*w = recentWord{}
			return ids
		}
		w.count = uint16(copy(w.ids[:], ids))
	}
	return w.ids[:w.count]
}

func (v *vocabulary) lookUp(word string) []termID {
	if len(word) > longestIdentifier {
		return nil
	}
	n, isNew := v.words.number(word)
	if isNew {
		v.learn(word)
	}
	return v.ids[v.starts[n]:v.starts[n+1]]
}

func (v *vocabulary) learn(word string) {
	if len(v.starts) == 0 {
		v.starts = append(v.starts, 0)
	}
	parts, whole := termsOf(word)
	for _, part := range parts {
		v.ids = append(v.ids, v.idOf(part))
	}
	if whole != "" {
		v.ids = append(v.ids, v.idOf(whole))
	}
	v.starts = append(v.starts, uint32(len(v.ids)))
}

func (v *vocabulary) idOf(term string) termID {
	id, _ := v.terms.number(term)
	return id
}

func (v *vocabulary) term(id termID) []byte { return v.terms.key(id) }

// dictionary numbers strings from 0. It is quicker than a map,
// and has no pointers for the collector to follow.
type dictionary struct {
	count uint32
	// keys holds the strings end to end, and ends says where each stops.
	keys []byte
	ends []uint32
	// slots is a hash table with linear probing.
	slots []slot
	// seed and salt are random, so that no text can be made to fill one stretch of the table.
	seed maphash.Seed
	salt uint64
}

type slot struct {
	head uint64
	// entry is one more than the key's number, or 0 if the slot is free.
	hash, entry uint32
}

// headBytes is how many of a key's bytes and its length fit in a slot. Most words are found by those alone.
const headBytes = 8

func (d *dictionary) hash(key string) (head uint64, hash uint32) {
	if len(key) >= headBytes {
		return uint64(swar.At(key, 0)) | 0xff<<56, uint32(maphash.String(d.seed, key))
	}
	for i := range len(key) {
		head = head<<8 | uint64(key[i])
	}
	head |= uint64(len(key)) << 56
	high, low := bits.Mul64(head^d.salt, 0x9E3779B97F4A7C15)
	return head, uint32(high ^ low>>32)
}

func (d *dictionary) key(number uint32) []byte { return d.keys[d.ends[number]:d.ends[number+1]] }

// number returns the number of a key, which is added if it is new.
func (d *dictionary) number(key string) (number uint32, isNew bool) {
	if int(d.count) >= len(d.slots)*3/4 {
		d.grow()
	}
	head, hash := d.hash(key)
	mask := uint32(len(d.slots) - 1)
	for i := hash; ; i++ {
		s := &d.slots[i&mask]
		if s.entry == 0 {
			d.count, d.keys = d.count+1, append(d.keys, key...)
			*s, d.ends = slot{head, hash, d.count}, append(d.ends, uint32(len(d.keys)))
			return s.entry - 1, true
		}
		if s.head == head && (len(key) < headBytes || s.hash == hash && string(d.key(s.entry-1)) == key) {
			return s.entry - 1, false
		}
	}
}

func (d *dictionary) grow() {
	old := d.slots
	if old == nil {
		d.seed, d.salt, d.ends = maphash.MakeSeed(), rand.Uint64(), []uint32{0}
	}
	d.slots = make([]slot, max(256, 2*len(old)))
	mask := uint32(len(d.slots) - 1)
	for _, s := range old {
		if s.entry == 0 {
			continue
		}
		i := s.hash
		for d.slots[i&mask].entry != 0 {
			i++
		}
		d.slots[i&mask] = s
	}
}
