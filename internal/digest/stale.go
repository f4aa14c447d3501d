package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// overruled reports whether a statement is a review's all-clear, and faults were found or code was changed after it.
func (a *account) overruled(s statement) bool {
	if s.kind.isOpen() || s.from.Origin == session.FromOwner {
		return false
	}
	words := prose.Words(s.text)
	verdict := isAllClear(words) && words.HasAny(faultWords...) || words.HasAny("looks good", "looks correct", "looks right", "lgtm", "ready to merge")
	return verdict && slices.ContainsFunc(a.turns[s.turn+1:], func(t *reading) bool {
		return t.lastStep(edited) != nil || slices.ContainsFunc(t.statements, func(later statement) bool { return later.kind == finding })
	})
}

// revalued reports whether a later change gave the same thing another value, as "50 percent" does to "30 percent".
func (a *account) revalued(s statement) bool {
	isChange := func(s statement) bool {
		return (s.kind == done || s.kind == decision || s.kind == detail) && a.turns[s.turn].changed()
	}
	if !isChange(s) {
		return false
	}
	old := amounts(s.text)
	return len(old) > 0 && slices.ContainsFunc(a.statements, func(later statement) bool {
		if later.turn <= s.turn || !isChange(later) || s.terms.Shared(later.terms) < 3 {
			return false
		}
		for unit, number := range amounts(later.text) {
			if old[unit] != "" && old[unit] != number {
				return true
			}
		}
		return false
	})
}

// amounts returns the last number that a text gives for each thing that it counts.
func amounts(text string) map[string]string {
	found := map[string]string{}
	for _, v := range valuesIn(text) {
		// One that is spelled like 10k or 55,006 is more often measured than set.
		if v.unit != aVersion && (strings.Contains(text, v.number+" ") || v.unit == "percent") {
			found[v.unit] = v.number
		}
	}
	return found
}

// value is a version, or a number with what it counts.
type value struct{ number, unit string }

// aVersion is the unit of a version, which no word can be.
const aVersion = "."

// valuesIn returns the values of a text, in order.
func valuesIn(text string) (values []value) {
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	words := strings.FieldsFunc(strings.ReplaceAll(text, "%", " percent"), partsValues)
	for i, word := range words {
		if first := strings.TrimPrefix(word, "v"); first == "" || first[0] > '9' {
			continue
		}
		word = strings.TrimRight(word, ".,!?")
		bare := strings.TrimPrefix(word, "v")
		unit := strings.TrimLeft(bare, "0123456789.,")
		number := strings.ReplaceAll(strings.TrimSuffix(bare, unit), ",", "")
		switch {
		case number == "" || number[0] == '.':
		case unit != "":
			values = append(values, value{number, strings.ToLower(unit)})
		case bare != word || strings.Count(number, ".") > 1:
			values = append(values, value{number, aVersion})
		case word == words[i] && i+1 < len(words) && len(prose.TermsOf(words[i+1])) == 1:
			values = append(values, value{number, prose.TermsOf(words[i+1])[0]})
		case strings.Contains(number, "."):
			values = append(values, value{number, aVersion})
		}
	}
	return values
}

func partsValues(r rune) bool {
	switch r {
	case ' ', '`', '@', '=', '(', ')', '“', '”', '"', ';', ':', '→':
		return true
	}
	return false
}

// replacement is a value that the user put another in place of.
type replacement struct {
	old, wanted value
	turn        int
	// topic is what the user said that the value is of, which may be nothing.
	topic prose.Terms
}

func (r replacement) isAbout(s statement) bool {
	return len(r.topic) == 0 || r.topic.Within(s.terms) > 0.5
}

// outdates reports whether a statement made the case for the old value, or against the new.
// Unlike a version, an amount can be of anything.
func (r replacement) outdates(s statement) bool {
	return s.turn < r.turn && s.kind <= decision && (r.old.unit == aVersion || r.isAbout(s)) &&
		slices.ContainsFunc(valuesIn(s.text), func(v value) bool { return v == r.old || v == r.wanted })
}

func (a *account) replacements() (found []replacement) {
	for i := range a.turns {
		if r, ok := a.replacement(i); ok {
			found = append(found, r)
		}
	}
	return found
}

// replacement returns the value that turn i's request sets aside: of those of the
// same sort, the one that the changes and decisions before it name most.
func (a *account) replacement(i int) (r replacement, ok bool) {
	wanted, topic := a.turns[i].request.setsValue()
	if i == 0 || wanted.number == "" {
		return r, false
	}
	r = replacement{wanted: wanted, turn: i, topic: topic}
	// A bare value answers the last reply.
	lastSaid := valuesIn(strings.ReplaceAll(prose.Plain(a.turns[i-1].lastReply().Text), "\n", " "))
	counts := map[value]int{}
	for _, s := range a.statements {
		if s.turn >= i || s.kind < detail || s.kind > decision || !r.isAbout(s) {
			continue
		}
		for _, v := range valuesIn(s.text) {
			if v.unit == wanted.unit && (len(topic) > 0 || slices.Contains(lastSaid, v)) {
				if counts[v]++; counts[v] >= counts[r.old] {
					r.old = v
				}
			}
		}
	}
	// The user may just as well confirm the value in use.
	return r, r.old.number != "" && !strings.HasPrefix(r.old.number+".", wanted.number+".")
}

// setsValue returns the value that a short order such as "make it 30 seconds" asks for, and its other terms.
func (r request) setsValue() (wanted value, topic prose.Terms) {
	const short = 16
	if r.words.Len() > short || r.pasted != "" || r.isQuestion() || r.words.HasAny("also", "too", "both", "as well", "another", "don't") {
		return wanted, nil
	}
	text := strings.Join(r.typed, " ")
	for _, joint := range []string{" instead of ", " rather than ", ", not "} {
		text, _, _ = strings.Cut(text, joint)
	}
	values := valuesIn(text)
	if len(values) == 0 {
		return wanted, nil
	}
	wanted = values[len(values)-1]
	framing := prose.TermsOf(slices.Concat(settingVerbs, openers, assentOpeners, []string{"nope", "version", wanted.unit})...)
	topic = slices.DeleteFunc(prose.TermsOf(text), func(term string) bool {
		return slices.Contains(framing, term) || term == wanted.unit || strings.ContainsAny(term, "0123456789")
	})
	if len(topic) > 0 && !r.words.Skip(openers...).Skip("no", "nope", "yes", "let's", "just", "can", "you").StartsWith(settingVerbs...) {
		return value{}, nil
	}
	return wanted, topic
}
