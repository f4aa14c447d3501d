package digest

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
)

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

// replacement returns the value that turn i's request sets aside: of those of the
// same sort, the one that the changes and decisions before it name most.
func (a *account) replacement(i int) (r replacement, ok bool) {
	wanted, topic := a.turns[i].request.setsValue()
	if i == 0 || wanted.number == "" || a.turns[i].Past != nil {
		return r, false
	}
	r = replacement{wanted: wanted, turn: i, topic: topic}
	// A bare value answers the last reply.
	var lastSaid []value
	if len(topic) == 0 {
		lastSaid = valuesIn(prose.Plain(a.before(i).lastReply().Text))
	}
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
