package search

import (
	"slices"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store"
)

// plenty is the number of candidates beyond which the weakest are not worth their time.
const plenty = 2000

// sheet is the working space for one session, indexed by event number or by chunk.
type sheet struct {
	events []candidate
	// found counts the needed terms that each event has.
	found []uint8
	// inChunk is one term's frequency in each chunk, and chunks their scores.
	inChunk, chunks []float64
	shares          []float32
	touched         []int
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

func (k *ranker) scoreSession(candidates []candidate, s *sheet, span store.Span, lift float64) []candidate {
	_, lastChunk := k.chunks.around(span.LastSeq)
	s.events, s.found = zeroed(s.events, span.LastSeq+1), zeroed(s.found, span.LastSeq+1)
	s.inChunk, s.chunks = zeroed(s.inChunk, lastChunk+1), zeroed(s.chunks, lastChunk+1)
	m, whole := k.sessions[span.Row], 0.0
	for _, run := range m.authors {
		run.Each(func(seq, _ int, shape index.Shape) {
			if seq <= span.LastSeq {
				s.events[seq].class, s.events[seq].known, s.events[seq].lift = shape.Class(), true, authorLift
			}
		})
	}
	sessionNorm := 1 - sessionLength + sessionLength*float64(span.Words)*float64(k.totals.Sessions)/float64(max(1, k.totals.Words))
	for term := range k.query.terms {
		if k.rarity[term] > 0 {
			whole += k.sessionRarity[term] * saturate(k.addTerm(s, m, term)/sessionNorm)
		}
	}
	k.spreadChunks(s)
	bonus := float32(periodBonus * k.query.during.fit(span.Began, span.Ended))
	var poor float32
	if len(candidates) > plenty {
		poor = k.bestChunk / 4
	}
	for seq, c := range s.events {
		k.bestChunk = max(k.bestChunk, c.chunk)
		// A neighbour may be the answer to a question, but is no hit for a word or two, nor beside a poor match.
		if c.own == 0 && (c.chunk <= poor || k.needed < 2 || k.query.literal != "") {
			continue
		}
		if c.lift += float32(lift); k.query.firstPerson && c.known && c.class == index.Prompt {
			c.lift += ownWordsLift
		}
		c.at, c.whole, c.bonus, c.complete = store.Position{span.Row, int64(seq)}, float32(whole), bonus, int(s.found[seq]) == k.needed
		candidates = append(candidates, c)
	}
	return candidates
}

// spreadChunks gives each event the mean score of its chunks. An answer follows
// its question, so a chunk says more of its later events.
func (k *ranker) spreadChunks(s *sheet) {
	s.shares = zeroed(s.shares, len(s.events))
	slope := 1 / float32(max(1, k.chunks.Window-1))
	for chunk := 1; chunk < len(s.chunks); chunk++ {
		from, to := k.chunks.Range(chunk)
		for seq := from; seq <= min(to, len(s.events)-1); seq++ {
			share := 0.5 + slope*float32(seq-from)
			s.events[seq].chunk, s.shares[seq] = s.events[seq].chunk+share*float32(s.chunks[chunk]), s.shares[seq]+share
		}
	}
	for seq := 1; seq < len(s.events); seq++ {
		s.events[seq].chunk /= s.shares[seq]
	}
}

// addTerm adds one term's share to the scores of a session's events and chunks, and returns how often the session has it.
func (k *ranker) addTerm(s *sheet, m *matches, term int) (total float64) {
	s.touched = s.touched[:0]
	add := func(seq, count int, shape index.Shape) {
		if seq < 1 || seq >= len(s.events) {
			return
		}
		e, weight := &s.events[seq], classWeights[shape.Class()]
		if !k.query.terms[term].Extra {
			s.found[seq]++
		}
		frequency := float64(count) / k.norm(shape)
		e.class, e.known, e.own = shape.Class(), true, e.own+float32(weight*k.rarity[term]*saturate(frequency))
		total += weight * float64(count)
		first, last := k.chunks.around(seq)
		for chunk := first; chunk <= last; chunk++ {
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
		s.chunks[chunk] += k.rarity[term] * saturate(s.inChunk[chunk])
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
