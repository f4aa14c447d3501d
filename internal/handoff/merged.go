package handoff

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// mostMerged bounds the deleted branches that a start asks git about.
const mostMerged = 2

// withMerged adds to the default branch's state the work of branches that were
// lately merged into it and deleted, which no session will ever start on again.
func (d *Desk) withMerged(ctx context.Context, trunk state, found bool, depth int) (state, bool, error) {
	d.restOn(ctx, fact{Kind: branchesGone})
	gone, err := d.goneBranches(ctx)
	if err != nil {
		return trunk, found, err
	}
	for _, branch := range gone {
		s, merged, err := d.mergedState(ctx, branch, depth)
		switch {
		case err != nil:
			return trunk, found, err
		case !merged, found && s.lead.Key == trunk.lead.Key:
		case !found || s.lead.Ended.After(trunk.lead.Ended) && d.closeness(s.lead) >= d.closeness(trunk.lead):
			s.branch, s.beside, s.rest = trunk.branch, trunk.beside, trunk.rest
			if found {
				s.rest = slices.Insert(s.rest, 0, trunk.lead)
			}
			if trunk.latest.After(s.latest) {
				s.latest = trunk.latest
			}
			s.notes = slices.DeleteFunc(s.notes, func(note string) bool { return note == goneNote(branch) })
			s.notes = slices.Insert(s.notes, 0, fmt.Sprintf("It was done on the branch %s, which is now deleted.", short(branch)))
			trunk, found = s, true
		default:
			s.lead.Outcome = fmt.Sprintf("Done on %s, and since merged.", short(branch))
			if slices.ContainsFunc(s.notes, func(note string) bool { return strings.HasPrefix(note, revertedNote) }) {
				s.lead.Outcome = fmt.Sprintf("Done on %s, merged, and then reverted.", short(branch))
			}
			trunk.rest = slices.Insert(trunk.rest, 0, s.lead)
		}
	}
	return trunk, found, nil
}

// goneBranches returns the branches of recent sessions that no longer exist, newest first.
func (d *Desk) goneBranches(ctx context.Context) (gone []string, err error) {
	_, err = d.index(ctx)
	for _, line := range d.lately() {
		if len(gone) < mostMerged && !d.Project.IsTrunk(line.Branch) && d.Project.BranchTip(line.Branch) == "" {
			gone = append(gone, line.Branch)
		}
	}
	return gone, err
}

// lately returns the newest line of each branch that has had files changed lately. The index must have been read.
func (d *Desk) lately() (lines []session.IndexLine) {
	for _, line := range d.recent {
		seen := slices.ContainsFunc(lines, func(newer session.IndexLine) bool { return newer.Branch == line.Branch })
		if !seen && len(line.Files) > 0 && d.Now.Sub(line.Ended) <= carriedFor {
			lines = append(lines, line)
		}
	}
	return lines
}

// mergedState returns a branch's state as of its last commit, and whether git says that it was merged.
func (d *Desk) mergedState(ctx context.Context, branch string, depth int) (s state, merged bool, err error) {
	d.restOnWorks(ctx, branch, time.Time{})
	works, err := d.View.Works(ctx, store.WorkQuery{Branches: []string{branch}, AtLeast: session.Changed, Limit: trunkWorks})
	i := slices.IndexFunc(works, func(w session.Work) bool { return len(w.Commits) > 0 })
	if err != nil || i < 0 {
		return s, false, err
	}
	s, found, err := d.state(ctx, branch, works[i].Ended, depth)
	if err != nil || !found {
		return s, false, err
	}
	merged = d.check(ctx, &s)
	return s, merged, d.countOlder(ctx, s.older)
}
