package digest

import (
	"slices"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

const (
	noteKept = 600
	// rankNoted puts what an agent chose to record above what was picked from its replies.
	rankNoted = 70
)

// note is something that the agent put on record through the checkpoint tool.
type note struct {
	said
	session.Note
}

func (t *turn) note(e session.Event) {
	if e.Note != nil {
		t.Notes = append(t.Notes, note{said: said{Event: e.ID, Origin: e.Origin, Text: prose.Clip(e.Text, noteKept)}, Note: *e.Note})
	}
}

// notes returns the notes that still stand. A closing snapshot stands until
// there is another, or more work; a question, until a decision speaks to it.
func (a *account) notes() (notes []note) {
	for _, t := range a.turns {
		if t.changed() {
			notes = slices.DeleteFunc(notes, func(n note) bool { return n.Closing && n.Section != session.Decided })
		}
		for _, n := range t.Notes {
			terms := prose.TermsOf(n.Text)
			notes = slices.DeleteFunc(notes, func(earlier note) bool {
				replaced := n.Closing && n.Section == session.Happened && earlier.Closing && earlier.Section != session.Decided
				answered := n.Section == session.Decided && earlier.Section == session.Questions && terms.Alike(prose.TermsOf(earlier.Text))
				return replaced || answered || earlier.Text == n.Text
			})
			notes = append(notes, n)
		}
	}
	return notes
}

// withNotes adds the agent's notes to items, in place of those that say the same.
// A closing snapshot also takes the place of the outcome and the next steps.
func withNotes(items []session.Item, notes []note) []session.Item {
	for _, n := range notes {
		terms := prose.TermsOf(n.Text)
		items = slices.DeleteFunc(items, func(item session.Item) bool {
			if n.Closing && n.Section == session.Happened {
				return item.Section == session.Next || item.Section == session.Happened && item.Role != session.Goal || item.Role == session.Unanswered
			}
			return item.Section == n.Section && item.Rank < rankNoted && prose.TermsOf(item.Text).Alike(terms)
		})
		item := fact(n.Section, rankNoted, prose.Stop(n.Text), n.said)
		switch item.Role = n.Role; {
		case n.Role == session.Goal && slices.ContainsFunc(items, func(other session.Item) bool { return other.Role == session.Goal }):
			continue // the user's own words say it better
		case n.Role == session.Goal:
			item.Text, item.Rank = "Goal: "+item.Text, rankEssential
		case n.Section == session.Happened:
			item.Rank = rankEssential
		case n.Section == session.Next:
			item.Text, item.Role, item.Status, item.Rank = prose.Stop(asAction(n.Text)), session.IfUnmerged, session.Open, rankFact
		case n.Section != session.Decided:
			item.Status = session.Open
		}
		items = append(items, item)
	}
	return items
}

// describeByNotes lets the agent's notes speak in the index, and count as real work.
func describeByNotes(w *session.Work, notes []note, limit int) {
	for _, n := range notes {
		switch {
		case n.Role == session.Goal && w.Objective == "":
			w.Objective, w.Topic = prose.Clip(n.Text, limit), prose.TermsOf(n.Text)
		case n.Section == session.Happened && n.Closing:
			w.Outcome, w.CutOff = prose.Clip(n.Text, limit), false
		case n.Section == session.InProgress:
			w.OpenTodos = append(w.OpenTodos, n.Text)
		}
		if n.Role != session.Goal {
			w.Weight = max(w.Weight, session.Discussed)
		}
	}
}
