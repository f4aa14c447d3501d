package search

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store"
)

// An event is ranked by BM25 three times over: by its own words, by those of the
// chunks that it is in, and by those of its session.
var (
	saturation    = 1.2
	lengthPenalty = 0.6
	sessionLength = 0.75

	eventWeight   = 0.35
	chunkWeight   = 1.0
	sessionWeight = 0.35
	chunkLead     = 1.0

	authorLift      = 0.2
	ownWordsLift    = 0.3
	periodBonus     = 1.5
	thisProjectLift = 0.1
	extraWeight     = 0.6
)

// classWeights put what was said above what tools printed.
var classWeights = [8]float64{index.Prompt: 1, index.Reply: 1, index.Command: 0.8, index.Output: 0.7}

// candidate is an event that may be a hit.
type candidate struct {
	at    store.Position
	class index.Class
	// known is false for a neighbour that has none of the terms, whose class the index did not give.
	known bool
	// complete is set if it has all of the terms that are needed.
	complete bool
	// own, chunk and whole are its three scores, and lift what multiplies their sum.
	own, chunk, whole, lift, bonus float32
	score                          float32
}

// ranker scores events for one query.
type ranker struct {
	query  reading
	chunks Chunking
	totals store.Totals
	// rarity and sessionRarity are each term's inverse frequency among events and among sessions.
	rarity, sessionRarity []float64
	// sessions and episodes hold what the index has for the query, by row and by number.
	sessions, episodes map[int64]*matches
	// needed counts the terms that an event must have to be complete.
	needed int
	// norms caches the length normalisation of each shape.
	norms [256]float64
}

// matches are one stream's runs: those of each term, and those of any author that the query names.
type matches struct {
	terms   [][]index.Run
	authors []index.Run
}

// newRanker looks the query's terms up. It reports their rarity over the whole
// index, which says nothing of what any one project holds.
func newRanker(ctx context.Context, r store.Reader, q reading, chunks Chunking) (*ranker, error) {
	k := &ranker{query: q, chunks: chunks, sessions: map[int64]*matches{}, episodes: map[int64]*matches{}}
	ranges := []store.TermRange{{"@", "@\U0010FFFF"}}
	for _, t := range q.terms {
		ranges = append(ranges, store.TermRange{t.Text, t.Text})
	}
	isAuthor := make([]bool, len(q.terms))
	err := r.Lookup(ctx, ranges, func(i int, found string, postings []byte) {
		if i > 0 {
			k.file(postings, func(m *matches) *[]index.Run { return &m.terms[i-1] })
		} else if term := slices.IndexFunc(q.terms, func(t index.Term) bool { return index.AuthorTerm(t.Word) == found }); term >= 0 {
			isAuthor[term] = true
			k.file(postings, func(m *matches) *[]index.Run { return &m.authors })
		}
	})
	if err != nil {
		return nil, err
	}
	if k.totals, err = r.Totals(ctx); err != nil {
		return nil, err
	}
	for term, t := range q.terms {
		weight := 1.0
		switch {
		case isAuthor[term] && slices.Contains(isAuthor, false):
			// A name means what that person said, and not where others greet them.
			weight, k.query.terms[term].Extra = 0, true
		case t.Extra:
			weight = extraWeight
		default:
			k.needed++
		}
		events, sessions := k.frequency(term)
		k.rarity = append(k.rarity, weight*rarity(events, k.totals.Documents))
		k.sessionRarity = append(k.sessionRarity, weight*rarity(sessions, k.totals.Sessions))
	}
	return k, nil
}

func (k *ranker) file(postings []byte, under func(*matches) *[]index.Run) {
	for run := range index.Runs(postings) {
		owners := k.sessions
		id, isEpisode := store.StreamOwner(run.Stream)
		if isEpisode {
			owners = k.episodes
		}
		if owners[id] == nil {
			owners[id] = &matches{terms: make([][]index.Run, len(k.query.terms))}
		}
		runs := under(owners[id])
		*runs = append(*runs, run)
	}
}

// frequency counts the events and sessions that have a term.
func (k *ranker) frequency(term int) (events, sessions float64) {
	for _, m := range k.sessions {
		for _, run := range m.terms[term] {
			events += float64(run.Count)
		}
		sessions += float64(min(1, len(m.terms[term])))
	}
	return events, sessions
}

func rarity(with float64, all int) float64 {
	return math.Log(1 + (max(0, float64(all)-with)+0.5)/(with+0.5))
}

func saturate(frequency float64) float64 { return frequency / (frequency + saturation) }

func (k *ranker) sessionRows() []int64 {
	return append([]int64{}, slices.Collect(maps.Keys(k.sessions))...)
}

// rank returns the candidates of some sessions with their scores, in no order.
func (k *ranker) rank(spans []store.Span, lift func(store.Span) float64) []candidate {
	var candidates []candidate
	var sheet sheet
	for _, span := range spans {
		if k.sessions[span.Row] != nil {
			candidates = k.scoreSession(candidates, &sheet, span, lift(span))
		}
	}
	var own, chunk, whole float32 = 1e-9, 1e-9, 1e-9
	for _, c := range candidates {
		own, chunk, whole = max(own, c.own), max(chunk, c.chunk), max(whole, c.whole)
	}
	for i := range candidates {
		c := &candidates[i]
		c.score = c.lift*(float32(eventWeight)*c.own/own+float32(chunkWeight)*c.chunk/chunk+float32(sessionWeight)*c.whole/whole) + c.bonus
	}
	return candidates
}

// sheet is the working space for one session, indexed by event number or by chunk.
type sheet struct {
	events []candidate
	// found counts the needed terms that each event has.
	found []uint8
	// inChunk is one term's frequency in each chunk, and chunks their scores.
	inChunk, chunks []float64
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
				s.events[seq].class, s.events[seq].known, s.events[seq].lift = shape.Class(), true, float32(authorLift)
			}
		})
	}
	sessionNorm := 1 - sessionLength + sessionLength*float64(span.Words)*float64(k.totals.Sessions)/float64(max(1, k.totals.Words))
	for term := range k.query.terms {
		if k.rarity[term] > 0 {
			whole += k.sessionRarity[term] * saturate(k.addTerm(s, m, term)/sessionNorm)
		}
	}
	bonus := float32(periodBonus * k.query.during.fit(span.Began, span.Ended))
	for seq := 1; seq <= span.LastSeq; seq++ {
		c := s.events[seq]
		first, last := k.chunks.around(seq)
		total := 0.0
		for chunk := first; chunk <= last; chunk++ {
			// An answer follows its question, so a chunk says more of its later events.
			from, to := k.chunks.Range(chunk)
			weight := 1 + chunkLead*(float64(seq-from)/float64(max(1, to-from))-0.5)
			c.chunk += float32(weight * s.chunks[chunk])
			total += weight
		}
		// A neighbour may be the answer to a question, but is no hit for a word or two.
		if c.own == 0 && (c.chunk == 0 || k.needed < 2 || k.query.literal != "") {
			continue
		}
		if c.lift += float32(lift); k.query.firstPerson && c.known && c.class == index.Prompt {
			c.lift += float32(ownWordsLift)
		}
		c.at, c.chunk, c.whole, c.bonus = store.Position{span.Row, int64(seq)}, c.chunk/float32(total), float32(whole), bonus
		c.complete = int(s.found[seq]) == k.needed
		candidates = append(candidates, c)
	}
	return candidates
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

// takeBest removes the best n candidates and returns them in order. The newer wins a tie.
func takeBest(candidates *[]candidate, n int) []candidate {
	better := func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.at[0], a.at[0]), cmp.Compare(a.at[1], b.at[1]))
	}
	all := *candidates
	if n >= len(all) {
		*candidates = nil
		slices.SortFunc(all, better)
		return all
	}
	best, rest := slices.SortedFunc(slices.Values(all[:n]), better), all[:0]
	for _, c := range all[n:] {
		if worst := best[n-1]; c.score >= worst.score && better(c, worst) < 0 {
			i, _ := slices.BinarySearchFunc(best, c, better)
			best, c = slices.Insert(best[:n-1], i, c), worst
		}
		rest = append(rest, c)
	}
	*candidates = rest
	return best
}
