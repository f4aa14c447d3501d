package eval

import (
	"iter"
	"maps"
	"slices"
)

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func last(values []float64) float64 { return values[len(values)-1] }

// grouped yields the values that share a key, in the order of the keys.
func grouped[T any](values []T, key func(T) string) iter.Seq2[string, []T] {
	groups := map[string][]T{}
	for _, v := range values {
		groups[key(v)] = append(groups[key(v)], v)
	}
	return func(yield func(string, []T) bool) {
		for _, k := range slices.Sorted(maps.Keys(groups)) {
			if !yield(k, groups[k]) {
				return
			}
		}
	}
}
