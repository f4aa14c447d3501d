// Package handoff composes what a session is told from the snapshots of the
// sessions before it, and checks that against the repository as it is now.
// [Open] gives a [Desk] for a folder, and [Desk.Branch] its handoff.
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
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// How many snapshots are looked at.
const (
	trunkWorks  = 6
	branchWorks = 24
)

// Desk has all that handoffs are written from.
type Desk struct {
	View    *ingest.View
	Project project.Project
	Home    config.Home
	// Dir is the folder that the session starts in.
	Dir string
	// Now is what ages are counted from.
	Now time.Time
	// Until is when to stop asking git.
	Until time.Time
	// Self is the session being told, which is left out.
	Self session.Key
}

// Open returns the desk for a folder, with the tails of its transcripts read.
func Open(ctx context.Context, r store.Reader, p project.Project, peek ingest.Peek) (*Desk, error) {
	scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
	if err != nil {
		return nil, err
	}
	d := &Desk{View: ingest.Stored(r, scope), Project: p, Home: peek.Env.Home, Dir: peek.Dir, Now: time.Now(), Until: peek.Until}
	// The last fifth of the time is kept for git.
	peek.Until = peek.Until.Add(-time.Until(peek.Until) / 5)
	return d, d.View.Peek(ctx, peek)
}

// Handoff is the state of a branch.
type Handoff struct {
	// Text is empty when there is nothing to say.
	Text   string `json:"text"`
	Branch string `json:"branch"`
	// Lead is the work that the handoff is about, with the items carried into it.
	Lead *session.Work `json:"lead,omitempty"`
	// Others are the sessions that get a line or two.
	Others []session.Key `json:"others"`
	// Notes say what has changed in the repository since, and what could not be checked.
	Notes []string `json:"notes"`
	// Latest is the end of the newest work that was considered.
	Latest time.Time `json:"-"`
}

// state is a branch's work, sorted out.
type state struct {
	branch string
	lead   session.Work
	// thread is the earlier work of the lead's task.
	thread []session.Work
	// beside is other work that still matters, and rest the unrelated tasks of a trunk.
	beside, rest []session.Work
	notes        []string
	latest       time.Time
}

// Branch returns the handoff of a branch, in no more than room.
func (d *Desk) Branch(ctx context.Context, branch string, room Size) (Handoff, error) {
	s, found, err := d.state(ctx, branch, time.Time{})
	if err != nil || !found {
		return Handoff{Branch: branch, Others: []session.Key{}, Notes: d.unreadNote()}, err
	}
	d.check(ctx, &s)
	s.notes = append(s.notes, d.unreadNote()...)
	return d.write(s, "Handoff", room), nil
}

func (d *Desk) unreadNote() []string {
	if d.View.Unread == 0 {
		return []string{}
	}
	return []string{fmt.Sprintf("Not checked: the latest part of %s, which may hold newer work. `baton handoff` reads it.", Count(d.View.Unread, "transcript"))}
}

// Names returns the names that a branch's work is filed under. Outside git it
// returns none, which stands for all.
func (d *Desk) Names(branch string) []string {
	if branch == "" {
		return nil
	}
	names := append([]string{branch}, d.Project.Lineage(branch).FormerNames...)
	if branch == d.Project.DefaultBranch() {
		names = append(names, "") // from before the folder was a repository
	}
	return names
}

// state gathers a branch's work up to a time, or with none up to now.
func (d *Desk) state(ctx context.Context, branch string, until time.Time) (s state, found bool, err error) {
	works, err := d.works(ctx, branch, until)
	if err != nil {
		return s, false, err
	}
	inherited, parent, err := d.inherited(ctx, branch, until)
	if err != nil {
		return s, false, err
	}
	s.branch = branch
	switch {
	case len(works) > 0:
	case len(inherited) > 0:
		works, inherited = inherited, nil
		s.notes = []string{fmt.Sprintf("%s is a new branch with no work of its own yet. This comes from %s, which it started from.", short(branch), short(parent))}
	default:
		// With no real work on the branch, a quick question displaces nothing.
		works, err = d.query(ctx, store.WorkQuery{Branches: d.Names(branch), Until: until, Limit: 1})
		if err != nil || len(works) == 0 {
			return s, false, err
		}
	}
	s.latest, s.lead = works[0].Ended, d.nearest(works)
	if former := s.lead.Branch; former != branch && former != "" && slices.Contains(d.Names(branch), former) {
		s.notes = append(s.notes, fmt.Sprintf("The branch was renamed from %s.", short(former)))
	}
	d.arrange(&s, works, inherited)
	return s, true, nil
}

func (d *Desk) query(ctx context.Context, q store.WorkQuery) ([]session.Work, error) {
	works, err := d.View.Works(ctx, q)
	return slices.DeleteFunc(works, func(w session.Work) bool { return w.Key == d.Self }), err
}

// works returns the real work on a branch, newest first. Talk never pushes out the last change.
func (d *Desk) works(ctx context.Context, branch string, until time.Time) ([]session.Work, error) {
	q := store.WorkQuery{Branches: d.Names(branch), Until: until, AtLeast: session.Discussed, Limit: branchWorks}
	if d.Project.IsTrunk(branch) {
		q.Limit = trunkWorks
	}
	works, err := d.query(ctx, q)
	if err != nil || len(works) < q.Limit || slices.ContainsFunc(works, changed) {
		return works, err
	}
	q.AtLeast, q.Limit = session.Changed, 1
	last, err := d.query(ctx, q)
	return append(works, last...), err
}

func changed(w session.Work) bool { return w.Weight == session.Changed }

// inherited returns the work that a branch started from, and the branch that it was on.
func (d *Desk) inherited(ctx context.Context, branch string, until time.Time) ([]session.Work, string, error) {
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
		if works, err := d.works(ctx, branch, until); err != nil || len(works) > 0 {
			return works, branch, err
		}
	}
	return nil, "", nil
}

// nearest picks the lead: the latest work, or on a trunk the latest that is
// closest to this worktree and subfolder.
func (d *Desk) nearest(works []session.Work) session.Work {
	if !d.Project.IsTrunk(works[0].Branch) || d.Dir == "" {
		return works[0]
	}
	here := subfolder(d.Project.Root, project.RealPath(d.Dir))
	closeness := func(w session.Work) (n int) {
		if w.Root == d.Project.Root || project.RealPath(w.Root) == d.Project.Root {
			n++
		}
		inside := func(path string) bool { return config.Within(here, path) }
		if here != "" && (inside(subfolder(w.Root, w.Dir)) || slices.ContainsFunc(w.TouchedFiles, inside)) {
			n += 2
		}
		return n
	}
	return slices.MaxFunc(works, func(a, b session.Work) int { return cmp.Compare(closeness(a), closeness(b)) })
}

func subfolder(root, dir string) string {
	return strings.Trim(filepath.ToSlash(strings.TrimPrefix(dir, root)), "/")
}

// arrange decides what becomes of the works other than the lead.
func (d *Desk) arrange(s *state, works, inherited []session.Work) {
	s.thread = thread(s.lead, slices.Concat(works, inherited), d.Project.IsTrunk, cmp.Or(d.Now, s.lead.Ended))
	lastChange := slices.IndexFunc(works, changed)
	for i, w := range works {
		inThread := slices.IndexFunc(s.thread, func(t session.Work) bool { return t.Key == w.Key })
		parallel := w.Ended.After(s.lead.Began) && w.Began.Before(s.lead.Ended)
		switch {
		case w.Key == s.lead.Key:
		case parallel, i == lastChange && !changed(s.lead):
			s.beside = append(s.beside, w)
		case inThread < 0, inThread == 0:
			s.rest = append(s.rest, w)
		}
	}
	s.lead.Items = carry(s.lead, s.thread)
}
