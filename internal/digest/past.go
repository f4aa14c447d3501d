package digest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

// past is what is left of many old turns on one branch. The turn that has it stands for them
// all: its prompt is their goal, and its steps come to what theirs did. See condense.go.
type past struct {
	// Entries has one for each turn. Nothing else here grows with their number.
	Entries []entry `json:"entries"`
	// Statements are the best of those that still held, and Outcome says what the turns came to.
	Statements []kept   `json:"statements,omitempty"`
	Outcome    kept     `json:"outcome,omitzero"`
	Rules      []spoken `json:"rules,omitempty"`
	// Request is the owner's last that meant something by itself.
	Request   spoken `json:"request,omitzero"`
	Continues bool   `json:"continues,omitempty"`
	// Loose is set while the turns may yet be taken along to another branch.
	Loose bool `json:"loose,omitempty"`
}

// spoken is some text with the number of its turn.
type spoken struct {
	said
	N int `json:"n"`
}

// kept is a statement as it is stored, already judged by the turns around it.
type kept struct {
	spoken
	Kind statementKind `json:"kind,omitempty"`
	// Score is in hundredths, so that every processor stores the same.
	Score     int    `json:"score,omitempty"`
	Heading   string `json:"heading,omitempty"`
	Skipped   bool   `json:"skipped,omitempty"`
	Plain     bool   `json:"plain,omitempty"`
	Committed bool   `json:"committed,omitempty"`
}

func (k kept) statement(turn int) statement {
	return statement{
		text: k.Text, kind: k.Kind, score: float64(k.Score) / 100, turn: turn, n: k.N, from: said{Event: k.Event, Origin: k.Origin},
		terms: prose.TermsOf(k.Text), heading: k.Heading, skipped: k.Skipped, plain: k.Plain, committed: k.Committed,
	}
}

// entry is a turn's line of the story, and what was typed in it.
type entry struct {
	N int `json:"n"`
	// Prompt and Reply are events.
	Prompt string         `json:"prompt,omitempty"`
	Reply  string         `json:"reply,omitempty"`
	Origin session.Origin `json:"origin,omitempty"`
	Began  time.Time      `json:"began,omitzero"`
	Typed  []string       `json:"typed,omitempty"`
	// Gist is empty if it is all that was typed.
	Gist     string `json:"gist,omitempty"`
	Headline string `json:"headline,omitempty"`
}

func (t *reading) entry() entry {
	reply := headline(t.statements)
	e := entry{N: t.N, Prompt: t.Prompt.Event, Origin: t.Prompt.Origin, Began: t.Began, Typed: t.request.typed, Reply: reply.from.Event, Headline: reply.text}
	if gist := t.request.gist(quoteShown); gist != strings.Join(e.Typed, " ") {
		e.Gist = gist
	}
	return e
}

// placedEntry is an entry with the turn that has it.
type placedEntry struct {
	*entry
	turn *turn
}

// entries returns one for each turn that the account stands for, in order.
func (a *account) entries() []placedEntry {
	entries := make([]placedEntry, 0, a.length())
	for _, t := range a.turns {
		if t.Past == nil {
			entries = append(entries, placedEntry{new(t.entry()), t.turn})
			continue
		}
		for i := range t.Past.Entries {
			entries = append(entries, placedEntry{&t.Past.Entries[i], t.turn})
		}
	}
	slices.SortFunc(entries, func(x, y placedEntry) int { return x.N - y.N })
	return entries
}

// length returns how many turns the account stands for.
func (a *account) length() (n int) {
	for _, t := range a.turns {
		if n++; t.Past != nil {
			n += len(t.Past.Entries) - 1
		}
	}
	return n
}

// leadsTo reports whether next came right after t.
func (t *turn) leadsTo(next *turn) bool {
	if t.Past != nil {
		return t.Past.Entries[len(t.Past.Entries)-1].N+1 == next.N
	}
	return t.N+1 == next.N
}

func (t *reading) continues() bool {
	if t.Past != nil {
		return t.Past.Continues
	}
	return t.request.continues()
}

// Typed is what the owner wrote themselves in a prompt, without what they pasted.
type Typed struct {
	session.Place
	Event     string
	Time      time.Time
	Sentences []string
}

// story returns an item for each turn, and what the owner typed in them.
func (a *account) story() (items []session.Item, prompts []Typed) {
	for _, e := range a.entries() {
		if e.Origin == session.FromOwner {
			prompts = append(prompts, Typed{Place: e.turn.Place, Event: e.Prompt, Time: e.Began, Sentences: e.Typed})
		}
		gist := cmp.Or(e.Gist, strings.Join(e.Typed, " "))
		if gist == "" {
			continue
		}
		item := fact(session.Story, 0, quoted(gist), said{Event: e.Prompt, Origin: e.Origin})
		if e.Headline != "" {
			item.Text, item.Events = item.Text+" → "+e.Headline, append(item.Events, e.Reply)
		}
		items = append(items, item)
	}
	return identify(items), prompts
}
