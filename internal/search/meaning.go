package search

import (
	"context"

	"github.com/baton/baton/internal/store"
)

// Embedder turns a query into a vector.
type Embedder interface{}

type meaning struct{}

func (f *finding) addMeaning(_ context.Context, _ []store.Span, candidates []candidate) ([]candidate, error) {
	return candidates, nil
}
