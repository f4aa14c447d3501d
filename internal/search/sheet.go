package search

import (
	"slices"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store"
)

// plenty is the number of candidates beyond which the weakest are not worth their time.
const plenty = 2000

// sheet is the working space for one session after another, indexed by event number or by chunk.
type sheet struct {
	Chunking
	events []tally
	// inChunk is one term's frequency in each chunk, and chunks their scores.
	inChunk, chunks []float64
	touched         []int32
	// shares is how much a chunk says of each of its events.
	shares []float32
	// covers is the same for every session, and grows with the longest.
	covers []cover
}

// tally is what the terms have added to one event.
type tally struct {
	own, chunk float32
	class      index.Class
	// found counts the needed terms that it has.
	found           uint8
	known, byAuthor bool
}

// cover is the chunks that an event is in, and the sum of its shares in them.
type cover struct {
	first, last int32
	shares      float32
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func newSheet(c Chunking) *sheet {
	s := &sheet{Chunking: c, covers: []cover{{}}} // there is no event 0
	// An answer follows its question, so a chunk says more of its later events.
	slope := 1 / float32(max(1, c.Window-1))
	for offset := range c.Window {
		s.shares = append(s.shares, 0.5+slope*float32(offset))
	}
	return s
}

func (s *sheet) reset(events int) {
	for seq := len(s.covers); seq <= events; seq++ {
		first, last := s.around(seq)
		covering := cover{first: int32(first), last: int32(last)}
		for chunk := first; chunk <= last; chunk++ {
			from, _ := s.Range(chunk)
			covering.shares += s.shares[seq-from]
		}
		s.covers = append(s.covers, covering)
	}
	chunks := int(s.covers[events].last) + 1
	s.events, s.inChunk, s.chunks = zeroed(s.events, events+1), zeroed(s.inChunk, chunks), zeroed(s.chunks, chunks)
}

func (k *ranker) scoreSession(candidates []candidate, s *sheet, span store.Span, lift float64) []candidate {
	s.reset(span.LastSeq)
	m, whole := k.sessions[span.Row], 0.0
	for _, run := range m.authors {
		run.Each(func(seq, _ int, shape index.Shape) {
			if seq <= span.LastSeq {
				s.events[seq].class, s.events[seq].known, s.events[seq].byAuthor = shape.Class(), true, true
			}
		})
	}
	sessionNorm := 1 - sessionLength + sessionLength*float64(span.Words)*float64(k.totals.Sessions)/float64(max(1, k.totals.Words))
	for term := range k.asked.terms {
		if k.rarity[term] > 0 {
			whole += k.sessionRarity[term] * saturate(k.addTerm(s, m, term)/sessionNorm)
		}
	}
	s.spreadChunks()
	bonus := float32(periodBonus * k.asked.during.fit(span.Began, span.Ended))
	var poor float32
	if len(candidates) > plenty {
		poor = k.bestChunk / 4
	}
	// A neighbour may be the answer to a question, but is no hit for a word or two, nor beside a poor match.
	neighbours := k.needed >= 2 && k.asked.literal == ""
	for seq, e := range s.events {
		if e.chunk == 0 && e.own == 0 {
			continue
		}
		chunk := e.chunk / s.covers[seq].shares
		if k.bestChunk = max(k.bestChunk, chunk); e.own == 0 && (chunk <= poor || !neighbours) {
			continue
		}
		candidates = append(candidates, candidate{
			at: store.Position{span.Row, int64(seq)}, class: e.class, known: e.known, complete: int(e.found) == k.needed,
			own: e.own, chunk: chunk, whole: float32(whole), lift: float32(lift) + k.liftOf(e), bonus: bonus,
		})
	}
	return candidates
}

func (k *ranker) liftOf(e tally) (lift float32) {
	if e.byAuthor {
		lift += authorLift
	}
	if k.asked.firstPerson && e.known && e.class == index.Prompt {
		lift += ownWordsLift
	}
	return lift
}

// spreadChunks gives each event its shares of its chunks' scores.
func (s *sheet) spreadChunks() {
	for chunk, score := range s.chunks {
		if score == 0 {
			continue
		}
		from, to := s.Range(chunk)
		events := s.events[from:min(to+1, len(s.events))]
		for offset := range events {
			events[offset].chunk += s.shares[offset] * float32(score)
		}
	}
}

// addTerm adds one term's share to the scores of a session's events and chunks, and returns how often the session has it.
func (k *ranker) addTerm(s *sheet, m *matches, term int) (total float64) {
	s.touched = s.touched[:0]
	rarity, needed := k.rarity[term], !k.asked.terms[term].Extra
	add := func(seq, count int, shape index.Shape) {
		if seq < 1 || seq >= len(s.events) {
			return
		}
		e, weight := &s.events[seq], classWeights[shape.Class()]
		if needed {
			e.found++
		}
		frequency := float64(count) / k.norm(shape)
		e.class, e.known, e.own = shape.Class(), true, e.own+float32(weight*rarity*saturate(frequency))
		total += weight * float64(count)
		for chunk := s.covers[seq].first; chunk <= s.covers[seq].last; chunk++ {
			if s.inChunk[chunk] == 0 {
				s.touched = append(s.touched, chunk)
			}
			s.inChunk[chunk] += weight * frequency
		}
	}
	for _, run := range m.terms[term] {
		run.Each(add)
	}
	for _, chunk := range s.touched {
		s.chunks[chunk] += rarity * saturate(s.inChunk[chunk])
		s.inChunk[chunk] = 0
	}
	return total
}

func (k *ranker) norm(shape index.Shape) float64 {
	if k.norms[shape] == 0 {
		k.norms[shape] = 1 - lengthPenalty + lengthPenalty*shape.Words()*float64(k.totals.Documents)/float64(max(1, k.totals.Words))
	}
	return k.norms[shape]
}
