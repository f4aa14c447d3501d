package handoff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/store"
)

// WIP is the work that is in flight.
type WIP struct {
	// Text is within [Cap] for each project, and empty when nothing is unfinished.
	Text string `json:"text"`
	// Work is newest first, and holds what the text has no room for too.
	Work   []Unfinished `json:"work"`
	Shared []SharedFile `json:"shared"`
	// Notes say what could not be checked.
	Notes []string `json:"notes"`
}

// WIP returns the project's unfinished work, across branches, worktrees and agents.
func (d *Desk) WIP(ctx context.Context) (WIP, error) {
	wip := WIP{Work: []Unfinished{}, Notes: d.unreadNote()}
	clones, err := d.clones(ctx)
	if err != nil {
		return wip, err
	}
	for _, c := range clones {
		found, unchecked, err := d.unfinishedIn(ctx, c)
		if err != nil {
			return wip, err
		}
		if wip.Work = append(wip.Work, found...); unchecked != nil {
			wip.Notes = union(wip.Notes, []string{uncheckedNote(unchecked)})
		}
	}
	addCommitted(wip.Work)
	slices.SortStableFunc(wip.Work, func(a, b Unfinished) int { return b.Ended.Compare(a.Ended) })
	var touched touches
	for _, u := range wip.Work {
		name := u.Branch
		if d.Project.IsTrunk(name) {
			name = strings.TrimSpace(name + " (" + u.Ref + ")")
		}
		touched.add(name, u.Files)
	}
	wip.Shared = touched.shared()
	wip.Text = d.wipText(wip)
	return wip, nil
}

// WIPEverywhere returns the unfinished work of this project, and then of all others as far as they are stored.
func (d *Desk) WIPEverywhere(ctx context.Context) (WIP, error) {
	all, err := d.WIP(ctx)
	if err != nil {
		return all, err
	}
	others, err := d.otherDesks(ctx)
	if err != nil {
		return all, err
	}
	for _, other := range others {
		wip, err := other.WIP(ctx)
		if err != nil {
			return all, err
		}
		if all.Text != "" && wip.Text != "" {
			all.Text += "\n"
		}
		all = WIP{all.Text + wip.Text, append(all.Work, wip.Work...), append(all.Shared, wip.Shared...), union(all.Notes, wip.Notes)}
	}
	return all, nil
}

// otherDesks returns a desk for each other project, each once.
func (d *Desk) otherDesks(ctx context.Context) ([]*Desk, error) {
	places, err := d.View.Reader.Places(ctx, store.Everywhere())
	if err != nil {
		return nil, err
	}
	var desks []*Desk
	covered := slices.Clone(d.View.Scope.Projects)
	for _, place := range places {
		if place.InChat() || slices.Contains(covered, place.Project) {
			continue
		}
		other, err := deskAt(ctx, d.View.Reader, place)
		if err != nil {
			return nil, err
		}
		other.Now, other.Until, other.Project.Name = d.Now, d.Until, cmp.Or(other.Project.Name, place.Root)
		// A project that is known by its remote takes in what was filed under its folder.
		keys := other.View.Scope.Projects
		desks = slices.DeleteFunc(desks, func(earlier *Desk) bool { return slices.Contains(keys, earlier.Project.Key) })
		desks, covered = append(desks, other), append(covered, keys...)
	}
	return desks, nil
}

func (d *Desk) wipText(wip WIP) string {
	if len(wip.Work) == 0 {
		return ""
	}
	text := "Unfinished work in " + short(d.Project.Name) + ", newest first.\n"
	for _, note := range wip.Notes {
		text += note + "\n"
	}
	shared := sharedText(wip.Shared, sharedRoom)
	for i, u := range wip.Work {
		more := moreText(len(wip.Work)-i, "baton wip --json")
		if !Cap.holds(text + u.text() + more + shared) {
			return text + more + shared
		}
		text += u.text()
	}
	return text + shared
}

func (u Unfinished) text() string {
	where := short(u.Branch)
	if u.Worktree != "" {
		where = strings.TrimSpace(where + " in " + short(u.Worktree))
	}
	text := fmt.Sprintf("- %s: %s %s (session %s", where, u.Agent, u.Age, short(u.Ref))
	if len(u.Beside) > 0 {
		text += fmt.Sprintf(", beside %s %s", u.Beside[0].Agent, short(u.Beside[0].Ref()))
	}
	text += ")\n  “" + oneLine(u.Objective) + "”" + arrow(u.State) + "\n"
	if u.Next != "" {
		text += "  Next: " + u.Next + "\n"
	}
	return text
}
