package ingest

import (
	"slices"

	"github.com/baton/baton/session"
)

// rankWorded puts a person's own line below the request and what came of it, and above all else.
const rankWorded = 99

// WordedBy returns the id of the line that a strike puts in.
func WordedBy(s session.Strike) string { return session.Hash(s.ID, s.Instead) }

// apply makes a strike take effect in a work. A session's work may move on to another branch, and
// stays says whether any is still on that of the strike.
func apply(s session.Strike, w *session.Work, stays bool) {
	id := WordedBy(s)
	if s.Instead != "" {
		// Another device's report may have the line already.
		takeOut(w, func(item session.Item) bool { return item.ID == id })
	}
	if s.Status == session.Restored {
		return
	}
	struck := StruckBy(s, *w)
	at := slices.IndexFunc(w.Items, struck)
	takeOut(w, struck)
	if s.Instead == "" || s.Line.From == nil || *s.Line.From != w.Key || s.Project != w.Project || s.Audience != w.Audience {
		return
	}
	switch {
	case at >= 0:
	case !lasts(s.Line.Section, *w, s), stays && w.Branch != s.Branch:
		return
	case s.Line.Section == session.Next:
		at = 0
	default:
		at = len(w.Items)
	}
	line := s.Line
	line.ID, line.Text, line.By, line.Origin, line.Rank = id, s.Instead, s.By, session.FromOwner, max(line.Rank, rankWorded)
	line.Generated, line.From = false, nil
	if w.Items = slices.Insert(w.Items, at, line); line.Section == session.Decided {
		w.Decisions = append(slices.Clone(w.Decisions), line.Text)
	}
}

// lasts reports whether a person's word on a line of a section holds for a work.
// That a test fails, or a file is uncommitted, may well change as the work goes on.
func lasts(section session.Section, w session.Work, s session.Strike) bool {
	return section == session.Decided || section == session.Questions || !w.Ended.After(s.Time)
}
