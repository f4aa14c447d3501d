package handoff

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Unfinished is a line of work that is not over: a feature branch, or one task on a trunk.
type Unfinished struct {
	// Key is the latest session's.
	session.Key
	Ref      string    `json:"ref"`
	Project  string    `json:"project"`
	Branch   string    `json:"branch"`
	Worktree string    `json:"worktree"`
	Ended    time.Time `json:"ended,omitzero"`
	Age      string    `json:"age"`
	// Beside lists the sessions that worked on the branch at the same time.
	Beside    []session.Key `json:"beside"`
	Objective string        `json:"objective"`
	// State says what makes it unfinished.
	State       string   `json:"state"`
	Next        string   `json:"next"`
	Files       []string `json:"files"`
	Uncommitted []string `json:"uncommitted"`

	commits []project.Commit
}

// clone is a copy of the repository, and the branches whose latest work was done in it.
type clone struct {
	project  project.Project
	branches []string
}

// clones sorts the branches by clone. Work from a folder that is gone is held against this one.
func (d *Desk) clones(ctx context.Context) ([]clone, error) {
	places, err := d.View.Places(ctx)
	clones, seen, cloneOf := []clone{{project: d.Project}}, map[string]bool{}, map[string]int{}
	for _, place := range places {
		branch := cmp.Or(place.Branch, d.Project.DefaultBranch())
		if seen[branch] {
			continue
		}
		i, known := cloneOf[place.Root]
		if !known && d.Project.Root != "" {
			if p := project.Locate(place.Root); p.IsRepo() && p.Key == place.Project {
				if i = slices.IndexFunc(clones, func(c clone) bool { return c.project.Main == p.Main }); i < 0 {
					i, clones = len(clones), append(clones, clone{project: p})
				}
			}
		}
		seen[branch], cloneOf[place.Root], clones[i].branches = true, i, append(clones[i].branches, branch)
	}
	return slices.DeleteFunc(clones, func(c clone) bool { return len(c.branches) == 0 }), err
}

// unfinishedIn returns a clone's unfinished work. If git cannot be asked, it goes by the transcripts, and unchecked says why.
func (d *Desk) unfinishedIn(ctx context.Context, c clone) (found []Unfinished, unchecked, err error) {
	there := &Desk{View: d.View, Project: c.project, Home: d.Home, Now: d.Now}
	unchecked = errors.New(short(cmp.Or(c.project.Root, c.project.Name)) + " is not a checkout")
	if c.project.IsRepo() {
		asking, cancel := context.WithDeadline(ctx, d.Until)
		defer cancel()
		s := newSurvey(asking, c.project)
		branches := s.existing(c.branches)
		works, err := there.worksByBranch(ctx, branches)
		if err != nil {
			return nil, nil, err
		}
		since := d.Now
		for _, w := range slices.Concat(works...) {
			if len(w.Uncommitted) > 0 && w.Changed.Before(since) {
				since = w.Changed
			}
		}
		s.walk(asking, branches, since)
		found = there.judge(asking, s, branches, works)
		if unchecked = s.failure(asking); unchecked == nil {
			return found, nil, nil
		}
	}
	works, err := there.worksByBranch(ctx, c.branches)
	found = there.judge(ctx, nil, c.branches, works)
	if !slices.ContainsFunc(found, func(u Unfinished) bool { return u.Branch != "" }) && !c.project.IsRepo() {
		unchecked = nil // a plain folder has nothing to check
	}
	return found, unchecked, err
}

// worksByBranch returns the latest works of each branch, newest first.
func (d *Desk) worksByBranch(ctx context.Context, branches []string) ([][]session.Work, error) {
	const trunkTasks = 100
	all := make([][]session.Work, len(branches))
	for i, branch := range branches {
		q := store.WorkQuery{Branches: d.Names(branch), AtLeast: session.Discussed, Limit: trunkWorks}
		if branch == "" {
			q.Branches = []string{""}
		}
		if d.Project.IsTrunk(branch) {
			q.Limit = trunkTasks
		}
		works, err := d.View.Works(ctx, q)
		if err == nil {
			err = d.withPauses(ctx, works)
		}
		if err == nil {
			works, err = d.withQuietTaker(ctx, q, works)
		}
		var inherited []session.Work
		if err == nil && len(works) > 0 && namesNoTask(works[len(works)-1]) {
			inherited, _, err = d.inherited(ctx, branch, time.Time{}, trunkWorks)
		}
		if err != nil {
			return nil, err
		}
		all[i] = relay(slices.Concat(works, inherited))[:len(works)]
	}
	return all, nil
}

// judge picks out what is unfinished. With no survey, it takes the transcripts' word.
func (d *Desk) judge(ctx context.Context, s *survey, branches []string, works [][]session.Work) (found []Unfinished) {
	for i, branch := range branches {
		switch {
		case len(works[i]) == 0:
		case d.Project.IsTrunk(branch):
			found = append(found, d.openTasks(ctx, s, branch, works[i])...)
		default:
			if u, open := d.openBranch(ctx, s, branch, works[i]); open {
				found = append(found, u)
			}
		}
	}
	return found
}

// pending reports whether a session stopped short of what it had set out to do.
func pending(w session.Work) bool { return w.CutOff || len(w.OpenTodos) > 0 }

// openTasks returns the tasks on a trunk whose edits are still uncommitted, or that lately stopped short.
func (d *Desk) openTasks(ctx context.Context, s *survey, branch string, works []session.Work) (found []Unfinished) {
	told := map[session.Key]bool{}
	for i, w := range works {
		if told[w.Key] {
			continue
		}
		task := slices.Insert(thread(w, works[i:], d.Project.IsTrunk, w.Ended), 0, w)
		// Work in another worktree has edits of its own, however alike the task.
		task = slices.DeleteFunc(task, func(other session.Work) bool { return other.Root != w.Root })
		u := d.describe(branch, task)
		for _, part := range task {
			if told[part.Key] = true; s != nil {
				u.Uncommitted = union(u.Uncommitted, s.loose(ctx, part, branch, nil))
			}
		}
		settled := s != nil && len(w.Uncommitted) > 0 && len(u.Uncommitted) == 0
		if len(u.Uncommitted) > 0 || pending(w) && !settled && works[0].Ended.Sub(w.Ended) <= carriedFor {
			found = append(found, u.conclude(w))
		}
	}
	return found
}

// openBranch reports whether a feature branch has anything that the trunk lacks.
func (d *Desk) openBranch(ctx context.Context, s *survey, branch string, works []session.Work) (u Unfinished, open bool) {
	lead := works[0]
	u = d.describe(branch, works)
	// A branch with no work of its own looks merged to git.
	onlyBegun := pending(lead) && !slices.ContainsFunc(works, changed)
	if s == nil {
		u.Uncommitted = union(u.Uncommitted, lead.Uncommitted)
		return u.conclude(lead), onlyBegun || slices.ContainsFunc(works, changed)
	}
	commits := s.commitsOf(branch)
	for _, w := range works {
		u.Uncommitted = union(u.Uncommitted, s.loose(ctx, w, branch, commits))
	}
	if u.Worktree = s.worktree[branch]; u.Worktree == "" && len(u.Uncommitted) > 0 {
		u.Worktree = lead.Root
	}
	var facts []string
	switch {
	case len(commits) > 0 && s.landed(ctx, commits):
		onlyBegun = false
	case len(commits) > 0:
		u.commits, facts = commits, []string{Count(len(commits), "commit") + " not in " + short(cmp.Or(s.trunk, "a default branch"))}
	case len(lead.Uncommitted) > 0 && len(u.Uncommitted) == 0 && s.hasStash(branch) && (lead.Head == "" || lead.Head == s.tip[branch]):
		facts = []string{"edits stashed"}
	}
	return u.conclude(lead, facts...), onlyBegun || len(facts) > 0 || len(u.Uncommitted) > 0
}

// describe fills in what the transcripts say of a line of work, whose works are newest first.
func (d *Desk) describe(branch string, works []session.Work) Unfinished {
	lead := works[0]
	u := Unfinished{
		Key: lead.Key, Ref: lead.Ref(), Project: d.Project.Name, Branch: branch, Worktree: lead.Root, Ended: lead.Ended, Age: Age(lead.Ended, d.Now),
		Objective: lead.Objective, Beside: []session.Key{}, Files: []string{}, Uncommitted: []string{},
	}
	for _, w := range works {
		if u.Files = union(u.Files, w.TouchedFiles); w.Key != lead.Key && parallel(w, lead) {
			u.Beside = append(u.Beside, w.Key)
		}
	}
	return u
}

// conclude says where the work stands, and what comes next.
func (u Unfinished) conclude(lead session.Work, facts ...string) Unfinished {
	const requestShown = 160
	if n := len(u.Uncommitted); n > 0 {
		facts = append(facts, Count(n, "file")+" uncommitted")
	}
	if n := len(lead.OpenTodos); n > 0 {
		facts = append(facts, Count(n, "open todo"))
	}
	if lead.CutOff {
		facts = append(facts, "last request unanswered")
	}
	u.State = cmp.Or(strings.Join(facts, ", "), lead.Outcome)
	step := slices.IndexFunc(lead.Items, func(item session.Item) bool {
		return item.Section == session.Next && (item.Role != session.IfUncommitted || len(u.Uncommitted) > 0)
	})
	switch request := unanswered(lead); {
	case lead.CutOff && request != "":
		u.Next = "finish “" + prose.Clip(request, requestShown) + "”"
	case step >= 0:
		u.Next = oneLine(lead.Items[step].Text)
	case len(u.Uncommitted) > 0:
		u.Next = "review and commit the edits."
	case len(u.commits) > 0:
		u.Next = "review and merge the branch."
	}
	return u
}

// addCommitted adds the files of each line's commits, which the user may have made by hand.
// Where one branch is stacked on another, the commits that they share count for the lower one.
func addCommitted(work []Unfinished) {
	slices.SortStableFunc(work, func(a, b Unfinished) int { return len(a.commits) - len(b.commits) })
	counted := map[string]bool{}
	for i := range work {
		var files []string
		for _, c := range work[i].commits {
			for _, changed := range c.Changes {
				if !counted[c.Hash] {
					files = append(files, changed.File)
				}
			}
			counted[c.Hash] = true
		}
		work[i].Files = union(work[i].Files, files)
	}
}
