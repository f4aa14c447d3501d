package digest

import "github.com/baton/baton/internal/prose"

// past is what is left of many old turns on one branch. The turn that has it stands for them
// all: its prompt is their goal, and its steps come to what theirs did. See condense.go.
type past struct {
	// Entries has a line for each of the Count turns, the last of which has the number Last. Nothing else here grows with them.
	Entries string `json:"entries"`
	Count   int    `json:"count"`
	Last    int    `json:"last"`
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

// length returns how many turns the account stands for.
func (a *account) length() (n int) {
	for _, t := range a.turns {
		if n++; t.Past != nil {
			n += t.Past.Count - 1
		}
	}
	return n
}

// leadsTo reports whether next came right after t.
func (t *turn) leadsTo(next *turn) bool {
	if t.Past != nil {
		return t.Past.Last+1 == next.N
	}
	return t.N+1 == next.N
}

func (t *reading) continues() bool {
	if t.Past != nil {
		return t.Past.Continues
	}
	return t.request.continues()
}
