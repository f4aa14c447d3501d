package digest

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/property"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

func TestASketchNeverCountsTooFewSharedTerms(t *testing.T) {
	t.Parallel()
	// There are more of these words than a sketch has bits, so some share one.
	words := rapid.SliceOfN(rapid.StringMatching(`[b-d][a-e][k-r]`), 0, 90)
	property.Check(t, func(t *rapid.T) {
		a, b := prose.TermsOf(words.Draw(t, "a")...), prose.TermsOf(words.Draw(t, "b")...)
		if most, shared := sketchOf(a).mostShared(sketchOf(b)), a.Shared(b); most < shared {
			t.Fatalf("%d terms are shared, and the sketches allow %d", shared, most)
		}
	})
}

func TestSketchesChangeNoVerdictOnAClaim(t *testing.T) {
	t.Parallel()
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"cart", "till", "price", "round", "cache", "queue", "retry", "float", "because", "instead of"}), 1, 9)
	claim := rapid.Custom(func(t *rapid.T) *Claim {
		return ClaimOf(session.Item{
			Section: session.Decided, Text: strings.Join(words.Draw(t, "words"), " "),
			Status: rapid.SampledFrom([]session.Status{session.Open, session.Done}).Draw(t, "status"),
		})
	})
	blind := func(c Claim) *Claim {
		c.allSketch = sketch{terms: 1000}
		c.whatSketch = c.allSketch
		return &c
	}
	property.Check(t, func(t *rapid.T) {
		claims := rapid.SliceOfN(claim, 10, 10).Draw(t, "claims")
		for _, later := range claims {
			for _, earlier := range claims {
				if got, want := later.Settles(earlier), blind(*later).Settles(blind(*earlier)); got != want {
					t.Fatalf("%+v settles %+v: got %v, want %v", later, earlier, got, want)
				}
			}
		}
	})
}
