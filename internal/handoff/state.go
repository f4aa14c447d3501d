package handoff

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/terminal"
	"github.com/baton/baton/session"
)

// How many snapshots are looked at.
const (
	trunkWorks  = 6
	branchWorks = 24
	allWorks    = 2000
)

// Names returns the names that a branch's work is filed under. Outside git it
// returns none, which stands for all.
func (d *Desk) Names(branch string) []string {
	names := d.Project.NamesOf(branch)
	// With no checkout to say which is the default, any trunk is.
	if branch != "" && (branch == d.Project.DefaultBranch() || d.Project.Root == "" && project.IsTrunkName(branch)) {
		names = append(names, "") // from before the folder was a repository, or from an agent that named none
	}
	return names
}

// state gathers a branch's work up to a time, or with none up to now. Off a trunk, it reads depth snapshots.
func (d *Desk) state(ctx context.Context, branch string, until time.Time, depth int) (s state, found bool, err error) {
	s.branch = branch
	works, err := d.works(ctx, branch, until, depth)
	if err != nil {
		return s, false, err
	}
	inherited, parent, err := d.inherited(ctx, branch, until, depth)
	if err != nil {
		return s, false, err
	}
	s.older = cmp.Or(d.backlogOf(works, depth), d.backlogOf(inherited, depth))
	all := relay(slices.Concat(works, inherited))
	works, inherited = d.withoutSelf(all[:len(works)]), d.withoutSelf(all[len(works):])
	switch {
	case len(works) > 0:
		s.own = works
	case len(inherited) > 0:
		works, inherited = inherited, nil
		s.notes = []string{fmt.Sprintf("%s is a new branch with no work of its own yet. This comes from %s, which it started from.", short(branch), short(parent))}
	default:
		// With no real work on the branch, a quick question displaces nothing.
		works, err = d.View.Works(ctx, store.WorkQuery{Branches: d.Names(branch), Until: until, Limit: 1})
		if works = d.withoutSelf(works); err != nil || len(works) == 0 {
			return s, false, err
		}
	}
	s.latest, works = works[0].Ended, byStanding(works)
	s.lead = works[0]
	if d.Project.IsTrunk(s.lead.Branch) {
		s.lead = d.nearest(works)
	}
	if former := s.lead.Branch; terminal.Plain(former) != terminal.Plain(branch) && former != "" && slices.Contains(d.Names(branch), former) {
		s.notes = append(s.notes, fmt.Sprintf("The branch was renamed from %s.", short(former)))
	}
	d.arrange(&s, works, inherited)
	return s, true, nil
}

func (d *Desk) withoutSelf(works []session.Work) []session.Work {
	return slices.DeleteFunc(slices.Clone(works), func(w session.Work) bool { return w.Key == d.Self })
}

// works returns the real work on a branch, newest first.
func (d *Desk) works(ctx context.Context, branch string, until time.Time, depth int) ([]session.Work, error) {
	d.restOnWorks(ctx, branch, until)
	q := store.WorkQuery{Branches: d.Names(branch), Until: until, AtLeast: session.Discussed, Limit: depth}
	trunk := d.Project.IsTrunk(branch)
	if trunk {
		q.Limit = trunkWorks
	}
	works, err := d.View.Works(ctx, q)
	if err != nil {
		return nil, err
	}
	full := len(works) == q.Limit
	// Work in other folders does not push out the last in this one,
	if full && trunk && d.Dir != "" && d.closeness(d.nearest(works)) < d.closest() {
		q.Limit = branchWorks
		more, err := d.View.Works(ctx, q)
		if err != nil {
			return nil, err
		}
		if near := d.nearest(more); d.closeness(near) > d.closeness(d.nearest(works)) {
			works = append(works, near)
		}
	}
	// nor does talk push out the last change.
	if full && !slices.ContainsFunc(works, changed) {
		change := store.WorkQuery{Branches: q.Branches, Until: until, AtLeast: session.Changed, Limit: 1}
		if d.clerk != nil {
			change.Among = longestTalk
		}
		last, err := d.View.Works(ctx, change)
		if err != nil {
			return nil, err
		}
		works = append(works, last...)
	}
	if err := d.withPauses(ctx, works); err != nil {
		return nil, err
	}
	return d.withQuietTaker(ctx, q, works)
}

// lineOf returns the last few works of a branch, followed by those that it started from.
func (d *Desk) lineOf(ctx context.Context, branch string, until time.Time) ([]session.Work, error) {
	works, err := d.works(ctx, branch, until, trunkWorks)
	if err != nil || len(works) >= trunkWorks {
		return works, err
	}
	inherited, _, err := d.inherited(ctx, branch, until, trunkWorks)
	return append(works, inherited...), err
}

// backlog is the work on a branch from before the snapshots that were loaded.
type backlog struct {
	query store.WorkQuery
	// items is the number of its decisions and questions, once counted is set. Some may have been settled since.
	items   int
	counted bool
}

// backlogOf returns nil if there can be nothing before works that is still carried.
func (d *Desk) backlogOf(works []session.Work, depth int) *backlog {
	if len(works) < depth || d.Project.IsTrunk(works[0].Branch) {
		return nil
	}
	until := works[depth-1].Ended.Add(-time.Millisecond)
	return &backlog{query: store.WorkQuery{Branches: d.Names(works[0].Branch), Until: until, AtLeast: session.Discussed, Limit: allWorks}}
}

// countOlder only counts, since settling each item against all later ones is too slow for a start.
func (d *Desk) countOlder(ctx context.Context, b *backlog) error {
	if b == nil {
		return nil
	}
	works, err := d.View.Works(ctx, b.query)
	texts := map[string]bool{}
	for _, w := range works {
		for _, item := range asCarried(w) {
			if isLasting(item) {
				texts[item.Text] = true
			}
		}
	}
	b.items, b.counted = len(texts), true
	return err
}

func changed(w session.Work) bool { return w.Weight == session.Changed }

// inherited returns the work that a branch started from, and the branch that it was on.
func (d *Desk) inherited(ctx context.Context, branch string, until time.Time, depth int) ([]session.Work, string, error) {
	const mostAncestors = 3
	for range mostAncestors {
		lineage := d.Project.Lineage(branch)
		if lineage.Parent == "" {
			break
		}
		// The reflog has whole seconds.
		if created := lineage.Created.Add(time.Second); until.IsZero() || created.Before(until) {
			until = created
		}
		branch = lineage.Parent
		if works, err := d.works(ctx, branch, until, depth); err != nil || len(works) > 0 {
			return works, branch, err
		}
	}
	return nil, "", nil
}

// nearest picks the lead on a trunk: the latest work that is closest to this
// worktree and subfolder, unless that is long past.
func (d *Desk) nearest(works []session.Work) session.Work {
	best := works[0]
	for _, w := range works[1:] {
		if works[0].Ended.Sub(w.Ended) <= carriedFor && d.closeness(w) > d.closeness(best) {
			best = w
		}
	}
	return best
}

// What it counts for that work was done in this worktree, and in this subfolder.
const sameWorktree, sameSubfolder = 1, 2

func (d *Desk) closeness(w session.Work) (n int) {
	if d.Dir == "" {
		return 0
	}
	if d.isWorktree(w.Root) {
		n += sameWorktree
	}
	here := d.subfolder()
	inside := func(path string) bool { return config.Within(here, path) }
	if here != "" && (inside(subfolder(w.Root, w.Dir)) || slices.ContainsFunc(w.TouchedFiles, inside)) {
		n += sameSubfolder
	}
	return n
}

// closest is the most that closeness can be.
func (d *Desk) closest() int {
	if d.subfolder() == "" {
		return sameWorktree
	}
	return sameWorktree + sameSubfolder
}

func (d *Desk) isWorktree(root string) bool {
	return root == d.Project.Root || project.RealPath(root) == d.Project.Root
}

func (d *Desk) subfolder() string {
	if config.Within(d.Project.Root, d.Dir) {
		return subfolder(d.Project.Root, d.Dir)
	}
	return subfolder(d.Project.Root, project.RealPath(d.Dir))
}

func subfolder(root, dir string) string {
	return strings.Trim(filepath.ToSlash(strings.TrimPrefix(dir, root)), "/")
}

func parallel(a, b session.Work) bool { return a.Ended.After(b.Began) && a.Began.Before(b.Ended) }

// arrange decides what becomes of the works other than the lead.
func (d *Desk) arrange(s *state, works, inherited []session.Work) {
	s.thread = thread(s.lead, slices.Concat(works, inherited), d.Project.IsTrunk, cmp.Or(d.Now, s.lead.Ended))
	for _, w := range s.thread {
		d.expireAt(w.Ended.Add(carriedFor))
	}
	lastChange := slices.IndexFunc(works, changed)
	for i, w := range works {
		inThread := slices.IndexFunc(s.thread, func(t session.Work) bool { return t.Key == w.Key })
		switch {
		case w.Key == s.lead.Key:
		case parallel(w, s.lead), i == lastChange && !changed(s.lead):
			s.beside = append(s.beside, w)
		case inThread < 0, inThread == 0, w.Device != s.lead.Device && isLatestOfDevice(works, i):
			s.rest = append(s.rest, w)
		}
	}
	s.lead.Items = d.carry(s.lead, s.thread)
}
