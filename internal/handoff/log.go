package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// logEntry returns a work with what is carried into it from the earlier ones of its branch.
func (d *Desk) logEntry(w session.Work, earlier []session.Work, episode int64) session.LogEntry {
	w.Items = d.carry(w, thread(w, earlier, d.Project.IsTrunk, w.Ended))
	text := d.write(state{branch: w.Branch, lead: w, older: d.backlogOf(earlier, branchWorks)}, snapshotTitle, Cap).Text
	return session.LogEntry{Work: w, Episode: episode, Text: text}
}

func chatEntry(w session.Work, episode int64) session.LogEntry {
	return session.LogEntry{Work: w, Episode: episode, Text: Own(w, time.Time{}, Cap).Text}
}

// deskAt returns a desk over what is stored of a place's project, whether or not its folder still exists.
func deskAt(ctx context.Context, r store.Reader, place session.Place) (*Desk, error) {
	p := project.Project{Key: place.Project, Root: place.Root, Main: place.Root}
	// A member's folder is on another machine.
	if !store.IsApart(ctx) {
		if here := project.Locate(place.Root); here.Key == place.Project {
			p = here
		}
	}
	// What is written from this desk is read by those who have a right in its project, and maybe in no alias.
	if team, err := r.HasMembers(ctx); err != nil {
		return nil, err
	} else if team {
		ctx = store.KeepApart(ctx)
	}
	scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
	return &Desk{View: ingest.Stored(r, scope), Project: p}, err
}

// Change is a snapshot of the log, with how it differs from the one before.
type Change struct {
	session.LogEntry
	Added   []session.Item `json:"added"`
	Removed []session.Item `json:"removed"`
}

// Changes compares each entry with the one before.
func Changes(entries []session.LogEntry) []Change {
	changes := []Change{}
	var before []session.Item
	for _, entry := range entries {
		changes = append(changes, Change{LogEntry: entry, Added: notIn(before, entry.Items), Removed: notIn(entry.Items, before)})
		before = entry.Items
	}
	return changes
}

func notIn(set, items []session.Item) []session.Item {
	return slices.DeleteFunc(append([]session.Item{}, items...), func(item session.Item) bool {
		return slices.ContainsFunc(set, func(other session.Item) bool {
			return other.ID == item.ID || other.Text == item.Text && other.Quote == item.Quote
		})
	})
}

// HistoryText returns the log for reading, oldest first.
func HistoryText(changes []Change) string {
	var out strings.Builder
	for i, c := range changes {
		fmt.Fprintf(&out, "# %d of %d\n%s", i+1, len(changes), c.Text)
		if i > 0 {
			fmt.Fprintf(&out, "Changed from %d:\n", i)
			for _, item := range c.Removed {
				fmt.Fprintf(&out, "  − %s: %s\n", item.Section, item.Text)
			}
			for _, item := range c.Added {
				fmt.Fprintf(&out, "  + %s: %s\n", item.Section, item.Text)
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}
