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
	rankDetail   = 25
)

// byRules writes notes from a session's outline, with no model.
func byRules(out digest.Outline) (items []session.Item) {
	for _, item := range out.Whole.Items {
		if item = asNote(item); item.Section != "" {
			items = append(items, item)
		}
	}
	for _, rule := range out.Standing {
		if rule.Role != session.Request && !slices.ContainsFunc(items, func(item session.Item) bool {
			return item.Section == session.Decided && strings.Contains(item.Text, rule.Text)
		}) {
			rule.Section, rule.Text = session.KeyPoints, "The user's rule: "+rule.Text
			items = append(items, rule)
		}
	}
	items = slices.Concat(items, facts(out.Whole), requests(out.Story, items))
	for i, item := range items {
		items[i].Text = strings.Join(strings.Fields(item.Text), " ")
	}
	return items
}

// requests returns the last few that can be understood by themselves, and that told does not have.
func requests(story, told []session.Item) (items []session.Item) {
	const leastTerms = 3
	for _, turn := range slices.Backward(story[max(0, len(story)-turnsShown):]) {
		asked, _, _ := strings.Cut(turn.Text, "” → ")
		turn.Text, turn.Events = "Asked: "+strings.TrimSuffix(asked, "”")+"”", turn.Events[:1]
		if len(prose.TermsOf(asked)) >= leastTerms && !repeats(turn, slices.Concat(told, items)) {
			turn.Section, turn.Rank = session.Background, rankDetail-len(items)
			items = slices.Insert(items, 0, turn)
		}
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
		// Later requests have lines of their own, so that this one stays the same.
		if goal, _, more := strings.Cut(item.Text, "”, and later “"); more {
			item.Text, item.Events = prose.Stop(goal+"”"), item.Events[:1]
		}
		item.Section = session.KeyPoints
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
		add(rankDetail, "Earlier commit: "+c.Hash+" "+prose.Clip(c.Subject, quoteShown))
	}
	return items
}
