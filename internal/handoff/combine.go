package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// sharedRoom is the most that the files in common may take of a capped text.
var sharedRoom = Size{Lines: 6, Bytes: 800}

// Named returns the branches that a user's values name, each once, or with none the one checked out.
// A value is split at its commas, unless a branch has that very name.
func (d *Desk) Named(ctx context.Context, values []string) ([]string, error) {
	var branches []string
	for _, value := range values {
		names := strings.Split(value, ",")
		if len(names) > 1 {
			works, err := d.View.Works(ctx, store.WorkQuery{Branches: []string{value}, Limit: 1})
			if err != nil {
				return nil, err
			}
			if len(works) > 0 || d.Project.BranchTip(value) != "" {
				names = []string{value}
			}
		}
		for _, name := range names {
			if name = strings.TrimSpace(name); name != "" {
				branches = append(branches, name)
			}
		}
	}
	if len(branches) == 0 {
		return []string{d.Project.Branch()}, nil
	}
	return union(branches, nil), nil
}

// Branches returns one handoff for the branches that [Desk.Named] finds, in no more than room.
// Its lead is that of the first branch that has any work.
func (d *Desk) Branches(ctx context.Context, branches []string, room Size) (Handoff, error) {
	h, err := d.combine(ctx, branches, room)
	if err != nil {
		return h, err
	}
	return withEpisodes(ctx, d.View.Reader, h)
}

func (d *Desk) combine(ctx context.Context, branches []string, room Size) (Handoff, error) {
	branches, err := d.Named(ctx, branches)
	if err != nil {
		return Handoff{}, err
	}
	if len(branches) == 1 {
		return d.Branch(ctx, branches[0], room)
	}
	h := Handoff{Branch: strings.Join(branches, ","), Others: []session.Key{}, Notes: d.unreadNote()}
	var states []state
	var idle []string
	var touched touches
	for _, branch := range branches {
		s, found, err := d.checkedState(ctx, branch, room)
		if err != nil {
			return h, err
		}
		if !found {
			idle = append(idle, branch)
			continue
		}
		touched.add(branch, d.filesOf(s))
		states = append(states, withoutRepeats(s, states))
	}
	if len(idle) > 0 {
		h.Notes = append(h.Notes, "No work is recorded on "+oneLine(strings.Join(idle, ", "))+".")
	}
	if len(states) == 0 {
		return h, nil
	}
	h.Lead, h.Shared = &states[0].lead, touched.shared()
	head := "Combined handoff for " + oneLine(strings.Join(branches, ", ")) + ".\n"
	for _, note := range h.Notes {
		head += note + "\n"
	}
	if room == Unlimited {
		head += sharedText(h.Shared, room)
	} else {
		head += sharedText(h.Shared, sharedRoom)
	}
	h.Text = head + d.shareOut(states, room.minus(sizeOf(head)))
	for _, s := range states {
		if h.Notes = append(h.Notes, s.notes...); s.lead.Key != h.Lead.Key {
			h.Others = append(h.Others, s.lead.Key)
		}
		if s.latest.After(h.Latest) {
			h.Latest = s.latest
		}
	}
	return h, nil
}

// filesOf returns the files touched on a state's own branch, and not on the one that it started from.
func (d *Desk) filesOf(s state) (files []string) {
	names := d.Names(s.branch)
	for _, w := range slices.Concat([]session.Work{s.lead}, s.thread, s.beside) {
		if slices.Contains(names, w.Branch) {
			files = union(files, w.TouchedFiles)
		}
	}
	return files
}

// withoutRepeats leaves out what a branch has carried from the same session as an earlier one.
func withoutRepeats(s state, earlier []state) state {
	s.lead.Items = slices.DeleteFunc(slices.Clone(s.lead.Items), func(item session.Item) bool {
		return item.From != nil && slices.ContainsFunc(earlier, func(e state) bool {
			return slices.ContainsFunc(e.lead.Items, func(other session.Item) bool { return other.ID == item.ID })
		})
	})
	return s
}

// shareOut gives each state an even share of room, and what a short one leaves over to the longer.
// One whose share is too small for a handoff gets a line.
func (d *Desk) shareOut(states []state, room Size) string {
	const leastLines = 7
	write := func(s state, room Size) string {
		s.rest = nil
		return d.write(s, partTitle, room).Text
	}
	texts, order := make([]string, len(states)), make([]int, len(states))
	for i, s := range states {
		texts[i], order[i] = write(s, room), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(texts[a]) - len(texts[b]) })
	left := room
	for n, i := range order {
		share := Size{Lines: left.Lines / (len(order) - n), Bytes: left.Bytes / (len(order) - n)}
		if s := states[i]; !share.holds(texts[i]) {
			if texts[i] = write(s, share); share.Lines < leastLines || !share.holds(texts[i]) {
				texts[i] = "# " + short(s.branch) + ": " + strings.TrimPrefix(d.gist(s.lead), "- ")
			}
		}
		left = left.minus(sizeOf(texts[i]))
	}
	for n := len(texts); ; n-- {
		text := strings.Join(texts[:n], "")
		if n < len(texts) {
			text += fmt.Sprintf("(%d more: add `--full`)\n", len(texts)-n)
		}
		if n == 0 || room.holds(text) {
			return text
		}
	}
}
