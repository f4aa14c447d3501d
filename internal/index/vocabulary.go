package index

import "hash/maphash"

// termID numbers a term within a vocabulary.
type termID = uint32

// vocabulary remembers which terms each word has, since working them out is slow.
type vocabulary struct {
	words, terms dictionary
	// ids holds the terms of all words, and starts says where each word's begin and the last one's end.
	ids    []termID
	starts []uint32
}

func (v *vocabulary) idsOf(word string) []termID {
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

// dictionary numbers strings from 0. It is smaller than a map,
// and has no pointers for the collector to follow.
type dictionary struct {
	count uint32
	// keys holds the strings end to end, and ends says where each stops.
	keys []byte
	ends []uint32
	// slots is a hash table with linear probing.
	slots []slot
	seed  maphash.Seed
}

// slot has a key's hash, and one more than its number, or 0 if it is free.
type slot struct{ hash, entry uint32 }

func (d *dictionary) key(number uint32) []byte { return d.keys[d.ends[number]:d.ends[number+1]] }

// number returns the number of a key, which is added if it is new.
func (d *dictionary) number(key string) (number uint32, isNew bool) {
	if int(d.count) >= len(d.slots)*3/4 {
		d.grow()
	}
	hash, mask := uint32(maphash.String(d.seed, key)), uint32(len(d.slots)-1)
	for i := hash; ; i++ {
		s := &d.slots[i&mask]
		if s.entry == 0 {
			d.count, d.keys = d.count+1, append(d.keys, key...)
			*s, d.ends = slot{hash, d.count}, append(d.ends, uint32(len(d.keys)))
			return s.entry - 1, true
		}
		if s.hash == hash && string(d.key(s.entry-1)) == key {
			return s.entry - 1, false
		}
	}
}

func (d *dictionary) grow() {
	old := d.slots
	if old == nil {
		d.seed, d.ends = maphash.MakeSeed(), []uint32{0}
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
