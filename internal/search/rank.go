package search

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store"
)

// An event is ranked by BM25 three times over: by its own words, by those of the
// chunks that it is in, and by those of its session. Each score is scaled so that
// the best is 1, and they are added with these weights.
const (
	eventWeight   = 0.45
	chunkWeight   = 1.0
	sessionWeight = 0.35
)

// BM25's k1, and its b for events and for sessions.
const (
	saturation    = 1.2
	lengthPenalty = 0.6
	sessionLength = 0.75
)

// A lift multiplies the sum, and a bonus is added to it.
const (
	authorLift      = 0.2 // the query names who said it
	ownWordsLift    = 0.3 // the query says "I", and the user said it
	thisProjectLift = 0.1
	periodBonus     = 1.5 // the query names when it was
)

// extraWeight is that of a term that only makes a match closer.
const extraWeight = 0.6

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
	asked  reading
	chunks Chunking
	totals store.Totals
	// rarity and sessionRarity are each term's inverse frequency among events and among sessions.
	rarity, sessionRarity []float64
	// sessions and episodes hold what the index has for the query, by row and by number.
	sessions, episodes map[int64]*matches
	// needed counts the terms that an event must have to be complete.
	needed int
	// bestChunk is the best score by chunks so far.
	bestChunk float32
	// norms caches the length normalisation of each shape.
	norms [256]float64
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
	events := 0
	for _, span := range spans {
		events += span.LastSeq
	}
	// Memory that is never touched costs nothing, and growing the list would.
	candidates := make([]candidate, 0, events)
	sheet := newSheet(k.chunks)
	for _, span := range spans {
		if k.sessions[span.Row] != nil {
			candidates = k.scoreSession(candidates, sheet, span, lift(span))
		}
	}
	var own, chunk, whole float32 = 1e-9, 1e-9, 1e-9
	for _, c := range candidates {
		own, chunk, whole = max(own, c.own), max(chunk, c.chunk), max(whole, c.whole)
	}
	for i := range candidates {
		c := &candidates[i]
		c.score = c.lift*(eventWeight*c.own/own+chunkWeight*c.chunk/chunk+sessionWeight*c.whole/whole) + c.bonus
	}
	return candidates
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
