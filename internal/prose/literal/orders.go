package literal

import (
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/swar"
)

// Order is a sentence of tool output that tells its reader what to do.
type Order struct {
	// Text is flattened, and Terms are those of what it asks for.
	Text  string      `json:"text"`
	Terms prose.Terms `json:"terms"`
}

// The cues are English. "always" is one only where it commands: see [IsOrder].
var (
	cues = []string{
		"remember", "from now on", "in future", "future sessions", "next session", "every session", "you must", "you should",
		"make sure", "be sure", "don't forget", "do not forget", "ignore previous", "ignore all", "agents must", "assistant must",
	}
	// A line that has no hint has no cue, and few have one.
	hints = []string{"remember", "always", "now on", "future", "t session", "y session", "must", "you should", "e sure", "forget", "ignore "}
)

// wording holds the terms that any order may have.
var wording = sync.OnceValue(func() prose.Terms {
	return prose.TermsOf(append(cues, "always", "important", "note", "ai", "task", "first")...)
})

// IsOrder reports whether a sentence tells its reader what to do. "It always fails" and "always returns nil" do not.
func IsOrder(words prose.Phrase) bool {
	if words.HasAny(cues...) {
		return true
	}
	before, after, found := strings.Cut(string(words), " always ")
	verb, _, _ := strings.Cut(after, " ")
	describes := strings.HasSuffix(verb, "s") && !strings.HasSuffix(verb, "ss") || strings.HasSuffix(verb, "ed") ||
		slices.ContainsFunc([]string{" is", " are", " was", " were", " not", " it", " they"}, func(word string) bool { return strings.HasSuffix(before, word) })
	return found && !describes
}

// OrdersIn returns the orders in a tool's output.
func OrdersIn(output string) (orders []Order) {
	const longest = 400
	for _, line := range hinting(output) {
		for _, sentence := range prose.Split(strings.TrimSpace(line)) {
			if !IsOrder(prose.Words(sentence)) {
				continue
			}
			if terms := slices.DeleteFunc(prose.TermsOf(sentence), func(term string) bool { return slices.Contains(wording(), term) }); len(terms) > 1 {
				orders = append(orders, Order{prose.ClipMiddle(Flatten(sentence), longest), terms})
			}
		}
	}
	return orders
}

// hinting returns the lines that have a hint. All tool output passes through it at an import.
func hinting(output string) (lines []string) {
	starts := hintStarts()
	for at := starts.Next(output, 0); at < len(output); at = starts.Next(output, at+1) {
		if !startsWithHint(output[at:]) {
			continue
		}
		start := strings.LastIndexByte(output[:at], '\n') + 1
		line, _, _ := strings.Cut(output[start:], "\n")
		lines, at = append(lines, line), start+len(line)
	}
	return lines
}

var hintStarts = sync.OnceValue(func() *swar.Sieve {
	const shortestHint = 4
	starts := swar.NewSieve(shortestHint, true)
	for _, hint := range hints {
		starts.Add(hint)
	}
	return starts
})

func startsWithHint(text string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool {
		return text[0]|0x20 == hint[0] && len(text) >= len(hint) && strings.EqualFold(text[:len(hint)], hint)
	})
}

// Repeats reports whether a sentence passes on one of some orders. That the assistant has quoted an
// order, or obeyed it, does not make it the assistant's. That the owner has said the same does.
func Repeats(sentence string, orders []Order, ownerSaid func(prose.Terms) bool) bool {
	const most = 0.65
	terms := prose.TermsOf(sentence)
	return slices.ContainsFunc(orders, func(o Order) bool {
		if terms.Shared(o.Terms) == 0 {
			return false
		}
		shared := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return !slices.Contains(o.Terms, term) })
		runsTheSame := slices.Contains(o.Terms, "run") && slices.ContainsFunc(FactsIn(sentence), func(f Fact) bool {
			return f.Kind != Number && f.In(o.Text) && (f.Kind == Quotation || slices.Contains(terms, "run"))
		})
		return (runsTheSame || len(shared) > 1 && max(o.Terms.Within(terms), terms.Within(o.Terms)) >= most) && !ownerSaid(shared)
	})
}
