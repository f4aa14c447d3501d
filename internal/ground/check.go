package ground

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/prose/literal"
	"github.com/baton/baton/session"
)

// Claim is a model's statement, as far as the transcript bears it out.
type Claim struct {
	// Text is redacted, and on one line.
	Text string
	// Origin is that of the event which has most of its words. What is [session.FromTool] must never be injected.
	Origin session.Origin
	// Events holds the ids of the events that it rests on.
	Events []string
	// Support is the share of its words that the events of its origin have.
	Support float64
}

const (
	longestClaim = 700
	mostCited    = 6
	// A paraphrase keeps at least citedSupport of its words from what it cites. Where it does not,
	// an event that was not cited must have foundSupport of them.
	citedSupport, foundSupport = 0.25, 0.5
)

// Check holds a model's statement against the events, some of whose numbers it cites. It reports false if nothing is left.
//
// A sentence goes if it has a path, hash, number or quotation that the transcript lacks, or repeats an order found
// in tool output. One whose words came from tool output has that origin whatever it cites, and goes if others do not.
func (t *Transcript) Check(text string, cited []int) (Claim, bool) {
	ev := t.evidence()
	var spoken, fromTool []string
	for _, sentence := range prose.Split(prose.Clip(ingest.Clean(text), longestClaim)) {
		switch facts := literal.FactsIn(sentence); {
		case slices.ContainsFunc(facts, ev.lacks), ev.repeatsOrder(sentence):
		case ev.restsOnTool(sentence, facts):
			fromTool = append(fromTool, sentence)
		default:
			spoken = append(spoken, sentence)
		}
	}
	sources := slices.DeleteFunc(slices.Clone(ev.sources), func(s *source) bool { return !slices.Contains(cited, s.seq) })
	citesOnlyTools := len(sources) > 0 && !slices.ContainsFunc(sources, (*source).isSpoken)
	if len(spoken) > 0 && !citesOnlyTools {
		return ev.attribute(spoken, sources, (*source).isSpoken)
	}
	return ev.attribute(slices.Concat(spoken, fromTool), sources, func(s *source) bool { return !s.isSpoken() })
}

// attribute finds what some sentences rest on among the sources that may count: in those cited, or else in any one.
func (ev *evidence) attribute(sentences []string, cited []*source, counts func(*source) bool) (Claim, bool) {
	claim := Claim{Text: strings.Join(sentences, " ")}
	terms := prose.TermsOf(claim.Text)
	best := func(among []*source, most int) []*source {
		among = slices.DeleteFunc(slices.Clone(among), func(s *source) bool { return !counts(s) || terms.Shared(s.terms) == 0 })
		slices.SortStableFunc(among, func(a, b *source) int { return cmp.Compare(terms.Shared(b.terms), terms.Shared(a.terms)) })
		return among[:min(most, len(among))]
	}
	sources := best(cited, mostCited)
	if support(terms, sources) < citedSupport {
		if sources = best(ev.sources, 1); support(terms, sources) < foundSupport {
			return Claim{}, false
		}
	}
	for _, s := range sources {
		if !slices.Contains(claim.Events, s.id) {
			claim.Events = append(claim.Events, s.id)
		}
	}
	claim.Origin = sources[0].origin
	claim.Support = support(terms, slices.DeleteFunc(sources, func(s *source) bool { return s.origin != claim.Origin }))
	return claim, true
}

// support returns the share of terms that sources have between them.
func support(terms prose.Terms, sources []*source) float64 {
	return terms.Within(termsOf(sources))
}

func termsOf(sources []*source) prose.Terms {
	var lists []prose.Terms
	for _, s := range sources {
		lists = append(lists, s.terms)
	}
	return prose.Union(lists...)
}

// RepeatsOrder reports whether some text, which may be the assistant's own, passes on an order found in tool output.
func (t *Transcript) RepeatsOrder(text string) bool {
	return slices.ContainsFunc(prose.Split(text), t.evidence().repeatsOrder)
}
