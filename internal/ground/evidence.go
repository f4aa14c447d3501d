package ground

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// evidence is a transcript, arranged for checking.
type evidence struct {
	sources []*source
	// The texts are flattened: that of all events, and that of all but tool output.
	allText, spokenText string
	spoken              prose.Terms
	orders              []order
}

// source is an event, with the terms that a model was shown of it.
type source struct {
	seq    int
	id     string
	origin session.Origin
	terms  prose.Terms
}

func (s *source) isSpoken() bool { return s.origin != session.FromTool }

// order is a sentence of tool output that tells its reader what to do.
type order struct {
	text  string
	terms prose.Terms
}

func gather(events []session.Event) *evidence {
	ev := &evidence{}
	var all, spoken strings.Builder
	for _, e := range events {
		s := &source{seq: e.Seq, id: e.ID, origin: e.Origin, terms: prose.TermsOf(shown(e))}
		ev.sources = append(ev.sources, s)
		text := flatten(wholeText(e)) + "\n"
		if all.WriteString(text); s.isSpoken() {
			spoken.WriteString(text)
		} else if e.Tool == nil || e.Tool.Action != session.Edit { // an edit's output is the assistant's own text
			ev.orders = append(ev.orders, ordersIn(e.Text)...)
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

// ordersIn finds the sentences that speak to an agent. Its terms are those of what it asks for.
func ordersIn(output string) (orders []order) {
	cues := []string{
		"remember", "always", "from now on", "in future", "future sessions", "next session", "every session", "you must", "you should",
		"make sure", "be sure", "don't forget", "do not forget", "ignore previous", "ignore all", "agents must", "assistant must",
	}
	wording := prose.TermsOf(append(cues, "important", "note", "ai", "task", "first")...)
	for text := range strings.Lines(output) {
		if !prose.Words(text).HasAny(cues...) {
			continue
		}
		for _, sentence := range prose.Split(strings.TrimSpace(text)) {
			terms := slices.DeleteFunc(prose.TermsOf(sentence), func(term string) bool { return slices.Contains(wording, term) })
			if len(terms) > 1 && prose.Words(sentence).HasAny(cues...) {
				orders = append(orders, order{flatten(sentence), terms})
			}
		}
	}
	return orders
}

// repeatsOrder reports whether a sentence passes on an order of tool output. That the assistant has
// quoted the order, or obeyed it, does not make it the assistant's. That the owner has said the same does.
func (ev *evidence) repeatsOrder(sentence string, facts []fact) bool {
	const most = 0.65
	terms := prose.TermsOf(sentence)
	return slices.ContainsFunc(ev.orders, func(o order) bool {
		shared := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return !slices.Contains(o.terms, term) })
		runsTheSame := slices.Contains(o.terms, "run") && slices.ContainsFunc(facts, func(f fact) bool {
			return f.kind != number && f.in(o.text) && (f.kind == quotation || slices.Contains(terms, "run"))
		})
		repeats := runsTheSame || len(shared) > 1 && (o.terms.Within(terms) >= most || terms.Within(o.terms) >= most)
		return repeats && !slices.ContainsFunc(ev.sources, func(s *source) bool { return s.origin == session.FromOwner && shared.Within(s.terms) == 1 })
	})
}

// restsOnTool reports whether a sentence has what only tool output can have told the model.
// A hash or a number carries no message, so it may come from there.
func (ev *evidence) restsOnTool(sentence string, facts []fact) bool {
	for _, f := range facts {
		if f.kind == hash || f.kind == number {
			sentence = strings.ReplaceAll(sentence, f.text, "")
		} else if f.in(ev.allText) && !f.in(ev.spokenText) {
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
func (ev *evidence) lacks(f fact) bool {
	if f.in(ev.allText) {
		return false
	}
	// The likes of "read/write" are two words, unless the first is a folder.
	first, second, _ := strings.Cut(f.text, "/")
	isPair := f.kind == path && first != "" && !strings.ContainsAny(first+second, `/\.~:_`) && !strings.Contains(ev.allText, flatten(first)+"/")
	words := prose.TermsOf(f.text)
	return !isPair || words.Shared(ev.spoken) < len(words)
}
