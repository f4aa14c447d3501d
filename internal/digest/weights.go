package digest

import (
	"slices"

	"github.com/baton/baton/internal/prose"
)

// termWeights says how much each term matters to the session.
type termWeights map[string]float64

// termWeights weighs a term by the number of places that have it. What a session
// is about recurs in its prompts, replies and commits, and a digression does not.
func (a *account) termWeights() termWeights {
	counts := map[string]float64{}
	for _, t := range a.turns {
		for _, m := range t.mentions {
			for _, term := range m.terms {
				counts[term] += m.weight
			}
		}
	}
	often := min(5, 1+float64(len(a.turns)))
	for term, n := range counts {
		counts[term] = min(n, often) / often
	}
	return counts
}

// mention is a place in a turn that has some terms.
type mention struct {
	terms  prose.Terms
	weight float64
}

func mentionsIn(t *reading) []mention {
	var replied []prose.Terms
	for _, s := range slices.Concat(t.statements, t.kept) {
		replied = append(replied, s.terms)
	}
	mentions := []mention{{prose.TermsOf(t.request.gist(2 * goalShown)), 1.5}, {prose.TermsOf(t.Recap.Text), 1}, {prose.Union(replied...), 1}}
	for _, s := range t.Steps {
		if s.Kind == committed || s.Kind == proposed {
			mentions = append(mentions, mention{prose.TermsOf(s.Text, s.Detail), 1.5})
		}
	}
	return mentions
}

// damp marks terms as said.
func (w termWeights) damp(terms prose.Terms) {
	for _, term := range terms {
		w[term] *= 0.3
	}
}

// density is how much that matters, and is still unsaid, a statement packs into its length.
func (w termWeights) density(s *statement) float64 {
	sum := 0.0
	for _, term := range s.terms {
		sum += w[term]
	}
	return min(2, 32*sum/float64(len(s.text)+90))
}
