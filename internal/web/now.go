package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

type branchEntry struct {
	Branch string `json:"branch"`
	// Dir is the folder of this machine that has it checked out, if one has.
	Dir string `json:"dir,omitempty"`
	// Agent, Ended and Objective are those of its latest work.
	Agent     string    `json:"agent,omitempty"`
	Ended     time.Time `json:"ended,omitzero"`
	Objective string    `json:"objective,omitempty"`
}

// branches lists the one that a visitor is likeliest to want, and then the others, the latest first.
func (c *call) branches() (any, error) {
	var entries []branchEntry
	err := c.readOne(func(r store.Reader, scope store.Scope, _ string) error {
		places, placesErr := r.Places(c.Context(), scope)
		checkouts, err := c.checkouts(r, scope)
		if err = errors.Join(placesErr, err); err != nil {
			return err
		}
		dirs := map[string]string{}
		for _, at := range slices.Backward(checkouts) {
			dirs[at.Branch()] = at.dir
		}
		if len(checkouts) > 0 && (checkouts[0].dir == c.Dir || len(places) == 0) {
			places = slices.Insert(places, 0, session.Place{Branch: checkouts[0].Branch()})
		}
		for _, place := range places {
			if slices.ContainsFunc(entries, func(e branchEntry) bool { return e.Branch == place.Branch }) {
				continue
			}
			works, err := r.Works(c.Context(), scope, store.WorkQuery{Branches: []string{place.Branch}, AtLeast: session.Discussed, Limit: 1})
			if err != nil {
				return err
			}
			entry := branchEntry{Branch: place.Branch, Dir: dirs[place.Branch]}
			if len(works) > 0 {
				objective, err := c.objectiveOf(r, scope, works[0])
				if entry.Agent, entry.Ended, entry.Objective = works[0].Agent, works[0].Ended, objective; err != nil {
					return err
				}
			}
			entries = append(entries, entry)
		}
		return nil
	})
	return struct {
		Branches []branchEntry `json:"branches"`
	}{list(entries)}, err
}

// objectiveOf returns a work's objective. Where that is only a word to go on, the index has the task that was taken up.
func (c *call) objectiveOf(r store.Reader, scope store.Scope, w session.Work) (string, error) {
	if !w.Continues {
		return w.Objective, nil
	}
	s, err := r.Session(c.Context(), w.Key)
	if err != nil {
		return "", err
	}
	line, err := r.IndexLineOf(c.Context(), scope, s)
	if line.Branch != w.Branch {
		return w.Objective, err
	}
	return line.Objective, err
}

// atDesk runs body with the desk of the query's project and branch: that of a session starting
// in one of its checkouts, or where there is none, one over what is stored.
func (c *call) atDesk(body func(desk *handoff.Desk, branch string) error) error {
	dir, branch, named := "", c.param("branch"), c.query.Has("branch")
	err := c.readOne(func(r store.Reader, scope store.Scope, key string) error {
		if (session.Place{Project: key}).InChat() {
			return c.atChat(r, scope, body)
		}
		checkouts, err := c.checkouts(r, scope)
		if len(checkouts) > 0 {
			at := checkouts[max(0, slices.IndexFunc(checkouts, func(at checkout) bool { return named && at.Branch() == branch }))]
			if dir = at.dir; !named {
				branch = at.Branch()
			}
			return err
		}
		name, nameErr := c.nameOf(r, key)
		if err = errors.Join(err, nameErr); err != nil {
			return err
		}
		if !named {
			if branch, err = handoff.LatestBranch(c.Context(), r, scope); err != nil {
				return err
			}
		}
		return body(handoff.Stored(r, scope, key, name), branch)
	})
	if err != nil || dir == "" {
		return err
	}
	// The read above has said whether the store is behind.
	return worker.AtDesk(c.Context(), c.Env, dir, func(error) {}, func(desk *handoff.Desk) error { return body(desk, branch) })
}

func (c *call) atChat(r store.Reader, scope store.Scope, body func(*handoff.Desk, string) error) error {
	last, err := c.lastOfChat(r, scope)
	if err != nil {
		return err
	}
	audience := last.Audience
	if audience == session.Unknown {
		audience = session.OwnerOnly
	}
	desk, err := worker.ChatDesk(c.Context(), r, c.Env, last, audience)
	if err != nil {
		return err
	}
	return body(desk, "")
}

type preview struct {
	handoff.Preview
	// Off says why a session there is told nothing.
	Off string `json:"off,omitempty"`
}

func (c *call) handoff() (any, error) {
	var p preview
	var tails []ingest.File
	err := c.atDesk(func(desk *handoff.Desk, branch string) (err error) {
		desk.Self.Agent = c.param("agent")
		p.Preview, err = desk.Preview(c.Context(), branch)
		tails = desk.View.Tails()
		return err
	})
	if err != nil || p.Dir == "" {
		return p, err
	}
	policy, err := worker.Allowed(c.Env, p.Dir)
	if errors.Is(err, worker.ErrOff) {
		return preview{handoff.Preview{Branch: p.Branch, Exact: p.Exact, Dir: p.Dir, Passages: []handoff.Passage{}}, err.Error()}, nil
	}
	if err == nil && len(tails) > 0 {
		// A line can be traced and corrected only once its turn is stored. If that has to wait, the next look tries again.
		ctx, cancel := context.WithTimeout(c.Context(), worker.Patience)
		defer cancel()
		_, _ = worker.Import{Files: tails, Policy: policy, Dir: p.Dir}.Do(ctx, c.Env)
	}
	return p, err
}

func (c *call) wip() (any, error) {
	wip := handoff.WIP{Work: []handoff.Unfinished{}, Shared: []handoff.SharedFile{}, Notes: []string{}}
	err := c.atDesk(func(desk *handoff.Desk, _ string) (err error) {
		if desk.Project.Key != "" { // a chat has no work in flight
			wip, err = desk.WIP(c.Context())
		}
		return err
	})
	return wip, err
}

// snapshots returns how a branch's snapshot has changed, the latest change first.
func (c *call) snapshots() (any, error) {
	page, err := c.paging(20)
	if err != nil {
		return nil, err
	}
	var changes []handoff.Change
	err = c.atDesk(func(desk *handoff.Desk, branch string) error {
		entries, err := desk.View.Log(c.Context(), desk.View.Scope, desk.Names(branch))
		changes = handoff.Changes(entries)
		return err
	})
	// A line that a snapshot has dropped is the earlier one's.
	for i := 1; i < len(changes); i++ {
		earlier := changes[i-1].Key // a copy, as the changes are about to move
		for j := range changes[i].Removed {
			item := &changes[i].Removed[j]
			item.From = cmp.Or(item.From, &earlier)
		}
	}
	slices.Reverse(changes)
	shown, more := pageOf(changes, page)
	return struct {
		Snapshots []handoff.Change `json:"snapshots"`
		More      bool             `json:"more"`
	}{shown, more}, err
}
