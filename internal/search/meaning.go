package search

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/baton/baton/internal/store"
)

// Scores by meaning are added to those by words. They are measured in standard
// deviations above the mean, since each model has a scale of its own.
const (
	meaningWeight = 0.2
	// A message also gets a share of its nearer neighbour's score, and of its session's best.
	neighbourShare = 0.6
	sessionShare   = 0.3
	// standsOut is the least score of a hit that shares no word with the query.
	standsOut = 2.0
)

// queryPatience is how long a search waits for the model before it makes do with words.
const queryPatience = 4 * time.Second

// addMeaning raises the candidates that are near the query in meaning, and adds those that share no word with it.
func (f *finding) addMeaning(ctx context.Context, spans []store.Span, candidates []candidate) ([]candidate, error) {
	if f.Meaning == nil {
		return candidates, nil
	}
	nearness, err := f.nearness(ctx, spans)
	if err != nil || len(nearness) == 0 {
		return candidates, err
	}
	nearest := map[int64]float32{}
	for at, z := range nearness {
		nearest[at[0]] = max(nearest[at[0]], z)
	}
	share := func(at store.Position) float32 {
		before, after := nearness[store.Position{at[0], at[1] - 1}], nearness[store.Position{at[0], at[1] + 1}]
		return meaningWeight * (nearness[at] + neighbourShare*max(before, after) + sessionShare*nearest[at[0]])
	}
	listed := make(map[store.Position]bool, len(candidates))
	for i, c := range candidates {
		candidates[i].score += share(c.at)
		listed[c.at] = true
	}
	for at, z := range nearness {
		// Among a handful of messages none can stand out by much.
		if !listed[at] && float64(z) >= min(standsOut, math.Sqrt(float64(len(nearness)))/3) {
			candidates = append(candidates, candidate{at: at, score: share(at)})
		}
	}
	return candidates, nil
}

// nearness returns how near each embedded message is to the query. If the model
// does not answer it returns none, and says so in the results.
func (f *finding) nearness(ctx context.Context, spans []store.Span) (map[store.Position]float32, error) {
	if f.vector == nil {
		asking, cancel := context.WithTimeout(ctx, queryPatience)
		defer cancel()
		var err error
		if f.vector, err = f.Meaning.Query(asking, f.query.Text); err != nil {
			f.Meaning = nil
			f.note(fmt.Sprintf("Searched by words only, as the embedding model did not answer: %v.", err))
			return nil, nil // words are the fallback
		}
	}
	rows := []int64{}
	for _, span := range spans {
		rows = append(rows, span.Row)
	}
	cosines, embedded := map[store.Position]float32{}, map[int64]bool{}
	err := f.Reader.Compare(ctx, f.Meaning.ID, f.vector, rows, func(at store.Position, cosine float32) {
		if best, seen := cosines[at]; !seen || cosine > best {
			cosines[at], embedded[at[0]] = cosine, true
		}
	})
	missing := 0
	for _, span := range spans {
		if span.Words > 0 && !embedded[span.Row] {
			missing++
		}
	}
	if missing > 0 && (f.Reach != WhenNeeded || !f.scope.AllProjects) {
		f.note(fmt.Sprintf("%d of %d sessions were searched by words only, as they are not embedded yet; baton embed catches up.", missing, len(spans)))
	}
	standardise(cosines)
	return cosines, err
}

func standardise(scores map[store.Position]float32) {
	var sum, squares float64
	for _, s := range scores {
		sum, squares = sum+float64(s), squares+float64(s)*float64(s)
	}
	mean := sum / float64(len(scores))
	deviation := math.Sqrt(max(squares/float64(len(scores))-mean*mean, 1e-9))
	for at, s := range scores {
		scores[at] = float32((float64(s) - mean) / deviation)
	}
}
