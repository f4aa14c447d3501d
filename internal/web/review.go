package web

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (c *call) review() (any, error) {
	out := struct {
		memory.Docket
		// Cautions say, by id, who else will see a proposal once it is accepted.
		Cautions map[string]string `json:"cautions"`
	}{Cautions: map[string]string{}}
	err := c.readIn(func(r store.Reader, scope store.Scope) (err error) {
		out.Docket, err = memory.DocketOf(c.Context(), r, scope, time.Now())
		return err
	})
	for _, proposal := range out.Proposals {
		if !c.Caller.Local {
			break
		} else if caution := monitor.Caution(c.Env.Home, proposal.ID); caution != "" {
			out.Cautions[proposal.ID] = caution
		}
	}
	return out, err
}

// collect proposes what is new in the agents' own memory files, as baton review does first.
func (c *call) collect() (any, error) {
	return struct{}{}, c.Update(c.Request, func(tx *store.Tx) error {
		return memory.CollectIn(c.Context(), tx, c.Env, c.Caller.Scope(session.MayReview), c.Dir, time.Now())
	})
}

// memories returns what has been ruled on.
func (c *call) memories() (any, error) {
	var out struct {
		Memories []session.Memory `json:"memories"`
		// Retired holds those that were rejected or superseded.
		Retired     []session.Memory `json:"retired"`
		Corrections []session.Strike `json:"corrections"`
	}
	err := c.readIn(func(r store.Reader, scope store.Scope) (err error) {
		if out.Memories, err = memory.InForce(c.Context(), r, scope); err != nil {
			return err
		}
		if out.Retired, err = r.Memories(c.Context(), scope, ""); err != nil {
			return err
		}
		out.Retired = list(slices.DeleteFunc(out.Retired, func(m session.Memory) bool { return m.Status != session.Rejected && m.Status != session.Superseded }))
		out.Corrections, err = memory.Strikes(c.Context(), r, scope, session.Struck)
		return err
	})
	return out, err
}

func (c *call) memory(r store.Reader, id string) (session.Memory, error) {
	m, err := r.Memory(c.Context(), c.Caller.Scope(session.MayRead), id)
	if errors.Is(err, store.ErrNotFound) {
		err = failf(http.StatusNotFound, "no memory is called %q; it may have been forgotten", id)
	}
	return m, err
}

// toRuleOn returns a memory and the caller as its reviewer, if they may rule on it and on some others.
func (c *call) toRuleOn(r store.Reader, id string, others ...string) (m session.Memory, reviewer memory.Reviewer, err error) {
	for _, id := range append(slices.Clone(others), id) {
		if m, err = c.memory(r, id); err == nil {
			reviewer, err = c.Caller.Reviewer(m.Project, time.Now())
		}
		if err != nil {
			break
		}
	}
	return m, reviewer, err
}

// rule decodes a form and makes a ruling, which on the owner's machine an assistant's own memory file then follows.
func (c *call) rule(form any, ruling func(*store.Tx) error) error {
	err := c.change(form, ruling)
	if err == nil && c.Caller.Local {
		err = monitor.Publish(c.Context(), c.Env)
	}
	return err
}

// change decodes a form, and then runs body in a transaction.
func (c *call) change(form any, body func(*store.Tx) error) error {
	if err := c.decode(form); err != nil {
		return err
	}
	return c.Update(c.Request, body)
}

func (c *call) remember() (any, error) {
	var form struct {
		Project    string             `json:"project"`
		Global     bool               `json:"global"`
		Text       string             `json:"text"`
		Kind       session.MemoryKind `json:"kind"`
		Supersedes []string           `json:"supersedes"`
		Propose    bool               `json:"propose"`
	}
	var outcome memory.Outcome
	err := c.rule(&form, func(tx *store.Tx) (err error) {
		if form.Global == (form.Project != "") {
			return badRequest("give either a project or global")
		}
		if !form.Global {
			if form.Project, _, err = c.scopeOf(tx.Reader, form.Project); err != nil {
				return err
			}
		}
		if err := c.Caller.Check(session.MayWrite, form.Project); err != nil {
			return err
		}
		m := session.Memory{Project: form.Project, Audience: session.OwnerOnly, Author: c.Caller.Name, Text: form.Text, Kind: form.Kind, Supersedes: form.Supersedes}
		reviewer, notReviewer := c.Caller.Reviewer(form.Project, time.Now())
		if form.Propose || notReviewer != nil {
			outcome, err = memory.Propose(c.Context(), tx, m, time.Now())
			return err
		}
		for _, id := range form.Supersedes {
			if _, _, err := c.toRuleOn(tx.Reader, id); err != nil {
				return err
			}
		}
		outcome, err = reviewer.Remember(c.Context(), tx, m)
		return err
	})
	return outcome, err
}

func (c *call) promote() (any, error) {
	var form struct {
		ID         string   `json:"id"`
		Text       string   `json:"text"`
		Global     bool     `json:"global"`
		Supersedes []string `json:"supersedes"`
		Keep       bool     `json:"keep"`
	}
	var promoted session.Memory
	err := c.rule(&form, func(tx *store.Tx) error {
		m, reviewer, err := c.toRuleOn(tx.Reader, form.ID, form.Supersedes...)
		if err == nil && form.Global {
			err = c.Caller.Check(session.MayReview, "")
		}
		if err == nil {
			terms := memory.Terms{Text: form.Text, Global: form.Global, Supersedes: form.Supersedes, TakeOffer: !form.Keep && len(form.Supersedes) == 0}
			promoted, err = reviewer.Promote(c.Context(), tx, m, terms)
		}
		return err
	})
	return promoted, err
}

// named is the form of a route that takes only an id.
type named struct {
	ID string `json:"id"`
}

func (c *call) reject() (any, error) {
	var form named
	var rejected session.Memory
	err := c.rule(&form, func(tx *store.Tx) error {
		m, reviewer, err := c.toRuleOn(tx.Reader, form.ID)
		if err == nil {
			rejected, err = reviewer.Reject(c.Context(), tx, m)
		}
		return err
	})
	return rejected, err
}

// settle rules on two edits of one memory.
func (c *call) settle() (any, error) {
	var form struct {
		ID    string `json:"id"`
		Other string `json:"other"`
		Both  bool   `json:"both"`
	}
	return struct{}{}, c.rule(&form, func(tx *store.Tx) error {
		kept, reviewer, err := c.toRuleOn(tx.Reader, form.ID, form.Other)
		switch {
		case err != nil:
			return err
		case form.Both:
			return memory.KeepBoth(c.Context(), tx, memory.Conflict{First: session.Memory{ID: form.Other}, Second: kept})
		}
		return reviewer.KeepOne(c.Context(), tx, form.ID, form.Other)
	})
}
