package notes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

const (
	quoteShown   = 400
	turnsShown   = 5
	commitsShown = 6
	rankFact     = 90
	rankTurn     = 25
)

// byRules writes notes from a session's outline, with no model.
func byRules(out digest.Outline) (items []session.Item) {
	for _, item := range slices.Concat(out.Whole.Items, out.Standing) {
		if item = asNote(item); item.Section != "" {
			items = append(items, item)
		}
	}
	items = append(items, facts(out.Whole)...)
	for i, turn := range out.Story[max(0, len(out.Story)-turnsShown):] {
		turn.Section, turn.Text, turn.Rank = session.Background, "Turn: "+turn.Text, rankTurn+i
		if strings.Contains(turn.Text, "” → ") {
			items = append(items, turn)
		}
	}
	for i, item := range items {
		items[i].Text = strings.Join(strings.Fields(item.Text), " ")
	}
	return items
}

// asNote moves an item of a snapshot to its section of the notes, or to none.
func asNote(item session.Item) session.Item {
	if item.Quote != "" {
		item.Text, item.Quote = item.Text+" “"+prose.Clip(prose.Plain(item.Quote), quoteShown)+"”", ""
	}
	label, _, _ := strings.Cut(item.Text, ": ")
	switch {
	case item.Role == session.Goal:
		// The latest request has a line of its own, so that this one stays the same.
		if goal, _, more := strings.Cut(item.Text, "”, and later “"); more {
			item.Text, item.Events = prose.Stop(goal+"”"), item.Events[:1]
		}
		item.Section = session.KeyPoints
	case item.Role == session.Request:
		item.Section = session.Background
	case item.Section == session.Constraints:
		item.Section, item.Text = session.KeyPoints, "The user's rule: "+item.Text
	case item.Section == session.Happened, label == "Found", label == "Note", label == "Done":
		item.Section = session.KeyPoints
	case item.Section == session.Next && (strings.Contains(item.Text, "quoted above") || strings.Contains(item.Text, string(session.Questions))):
		item.Section = "" // it only points to open items
	case item.Section == session.Next:
		item.Section, item.Text = session.OpenItems, "Next: "+item.Text
	case item.Status == session.Open:
		item.Section = session.OpenItems
	case item.Section != session.Decided:
		item.Section = session.Background
	}
	return item
}

// facts returns where the work is done, and what it has changed.
func facts(w session.Work) (items []session.Item) {
	add := func(rank int, text string) {
		items = append(items, session.Item{
			Section: session.Background, Text: text, Origin: session.FromAssistant, Status: session.Done, Events: []string{}, Rank: rank,
		})
	}
	if w.Branch != "" {
		add(rankFact, fmt.Sprintf("Branch %s, in %s", prose.Clip(w.Branch, quoteShown), prose.Clip(w.Root, quoteShown)))
	}
	if files := handoff.Render(nil, w.TouchedFiles); files != "" {
		add(rankFact, files)
	}
	// The outcome names the last three.
	earlier := w.Commits[:max(0, len(w.Commits)-3)]
	for _, c := range earlier[max(0, len(earlier)-commitsShown):] {
		add(rankTurn, "Earlier commit: "+c.Hash+" "+prose.Clip(c.Subject, quoteShown))
	}
	return items
}
