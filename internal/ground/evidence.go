package ground

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/prose/literal"
	"github.com/baton/baton/session"
)

// evidence is a transcript, arranged for checking.
type evidence struct {
	sources []*source
	// The texts are flattened: that of all events, and that of all but tool output.
	allText, spokenText string
	spoken              prose.Terms
	orders              []literal.Order
}

// source is an event, with the terms that a model was shown of it.
type source struct {
	seq    int
	id     string
	origin session.Origin
	terms  prose.Terms
}

func (s *source) isSpoken() bool { return s.origin != session.FromTool }

func gather(events []session.Event, orders []literal.Order) *evidence {
	ev := &evidence{orders: slices.Clone(orders)}
	var all, spoken strings.Builder
	for _, e := range events {
		s := &source{seq: e.Seq, id: e.ID, origin: e.Origin, terms: prose.TermsOf(shown(e))}
		ev.sources = append(ev.sources, s)
		text := literal.Flatten(wholeText(e)) + "\n"
		if all.WriteString(text); s.isSpoken() {
			spoken.WriteString(text)
		} else if e.Tool == nil || e.Tool.Action != session.Edit { // an edit's output is the assistant's own text
			ev.orders = append(ev.orders, literal.OrdersIn(e.Text)...)
		}
	}
	ev.allText, ev.spokenText = all.String(), spoken.String()
	ev.spoken = termsOf(slices.DeleteFunc(slices.Clone(ev.sources), func(s *source) bool { return !s.isSpoken() }))
	return ev
}

func wholeText(e session.Event) string {
	parts := []string{e.Text, e.Branch}
	if e.Tool != nil {
		parts = append(parts, e.Tool.Files...)
		for _, arg := range e.Tool.Args {
			parts = append(parts, arg.Value)
		}
	}
	return strings.Join(parts, " ")
}

// repeatsOrder reports whether a sentence passes on an order of tool output.
func (ev *evidence) repeatsOrder(sentence string) bool {
	return literal.Repeats(sentence, ev.orders, func(terms prose.Terms) bool {
		return slices.ContainsFunc(ev.sources, func(s *source) bool { return s.origin == session.FromOwner && terms.Within(s.terms) == 1 })
	})
}

// restsOnTool reports whether a sentence has what only tool output can have told the model.
// A hash or a number carries no message, so it may come from there.
func (ev *evidence) restsOnTool(sentence string, facts []literal.Fact) bool {
	for _, f := range facts {
		if f.Kind == literal.Hash || f.Kind == literal.Number {
			sentence = strings.ReplaceAll(sentence, f.Text, "")
		} else if f.In(ev.allText) && !f.In(ev.spokenText) {
			return true
		}
	}
	unspoken := slices.DeleteFunc(prose.TermsOf(sentence), func(term string) bool {
		_, found := slices.BinarySearch(ev.spoken, term)
		return found
	})
	// One word in common may be chance.
	return slices.ContainsFunc(ev.sources, func(s *source) bool { return !s.isSpoken() && unspoken.Shared(s.terms) > 1 })
}

// lacks reports whether a fact is nowhere in the transcript.
func (ev *evidence) lacks(f literal.Fact) bool {
	if f.In(ev.allText) {
		return false
	}
	// The likes of "read/write" are two words, unless the first is a folder.
	first, second, _ := strings.Cut(f.Text, "/")
	isPair := f.Kind == literal.Path && first != "" && !strings.ContainsAny(first+second, `/\.~:_`) && !strings.Contains(ev.allText, literal.Flatten(first)+"/")
	words := prose.TermsOf(f.Text)
	return !isPair || words.Shared(ev.spoken) < len(words)
}
