package literal

import (
	"bytes"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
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

// IsOrder reports whether a sentence tells its reader what to do. "It always fails" and "always returns nil" do not.
func IsOrder(sentence string) bool {
	words := prose.Words(sentence)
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
			if !IsOrder(sentence) {
				continue
			}
			wording := prose.TermsOf(append(cues, "always", "important", "note", "ai", "task", "first")...)
			if terms := slices.DeleteFunc(prose.TermsOf(sentence), func(term string) bool { return slices.Contains(wording, term) }); len(terms) > 1 {
				orders = append(orders, Order{prose.ClipMiddle(Flatten(sentence), longest), terms})
			}
		}
	}
	return orders
}

// hinting returns the lines that have a hint. All tool output passes through it at an import.
func hinting(output string) (lines []string) {
	lower := []byte(output)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	var starts []int
	for _, hint := range hints {
		for at := 0; ; {
			i := bytes.Index(lower[at:], []byte(hint))
			if i < 0 {
				break
			}
			start := at + bytes.LastIndexByte(lower[at:at+i], '\n') + 1
			line, _, _ := strings.Cut(output[start:], "\n")
			starts, at = append(starts, start), start+len(line)
		}
	}
	slices.Sort(starts)
	for _, start := range slices.Compact(starts) {
		line, _, _ := strings.Cut(output[start:], "\n")
		lines = append(lines, line)
	}
	return lines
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
