package search

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/store"
)

// matches are one stream's runs: those of each term, and those of any author that the query names.
type matches struct {
	terms   [][]index.Run
	authors []index.Run
}

// newRanker looks the query's terms up. Their rarity is that in the whole index, unless the scope is confined.
func newRanker(ctx context.Context, r store.Reader, scope store.Scope, q reading, chunks Chunking) (*ranker, error) {
	k := &ranker{asked: q, chunks: chunks, sessions: map[int64]*matches{}, episodes: map[int64]*matches{}}
	// Each word may also be an author's name. Those follow the terms.
	terms := make([]string, 2*len(q.terms))
	for i, t := range q.terms {
		if terms[i] = t.Text; !slices.Contains(terms, index.AuthorTerm(t.Word)) {
			terms[len(q.terms)+i] = index.AuthorTerm(t.Word)
		}
	}
	wrote := make([][][]byte, len(q.terms))
	err := r.Lookup(ctx, terms, func(i int, postings []byte) {
		if i < len(q.terms) {
			k.file(postings, func(m *matches) *[]index.Run { return &m.terms[i] })
		} else {
			wrote[i-len(q.terms)] = append(wrote[i-len(q.terms)], postings)
			k.file(postings, func(m *matches) *[]index.Run { return &m.authors })
		}
	})
	if err != nil {
		return nil, err
	}
	if scope.Confined && !scope.AllProjects {
		err = k.confine(ctx, r, scope)
	} else {
		k.totals, err = r.Totals(ctx)
	}
	if err != nil {
		return nil, err
	}
	isAuthor := make([]bool, len(q.terms))
	for term := range q.terms {
		isAuthor[term] = slices.ContainsFunc(wrote[term], k.ranks)
	}
	for term, t := range q.terms {
		weight := 1.0
		switch {
		case isAuthor[term] && slices.Contains(isAuthor, false):
			// A name means what that person said, and not where others greet them.
			weight, k.asked.terms[term].Extra = 0, true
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
			owners[id] = &matches{terms: make([][]index.Run, len(k.asked.terms))}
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
