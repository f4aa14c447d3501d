package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

type correction struct {
	session.Key
	// Line is the id of one that is to go. Without it, Text is added to the session's work on Branch, under Section.
	Line    string          `json:"line"`
	Branch  string          `json:"branch"`
	Section session.Section `json:"section"`
	Text    string          `json:"text"`
}

// correct strikes, rewords or adds a line.
func (c *call) correct() (any, error) {
	var form correction
	var made session.Strike
	err := c.change(&form, func(tx *store.Tx) error {
		draft, err := c.draft(tx.Reader, form)
		if err != nil {
			return err
		}
		reviewer, err := c.Caller.Reviewer(draft.Project, time.Now())
		if err == nil {
			made, err = reviewer.Correct(c.Context(), tx, draft, form.Text)
		}
		return err
	})
	return made, err
}

func (c *call) draft(r store.Reader, form correction) (session.Strike, error) {
	scope := c.Caller.Scope(session.MayRead)
	t, err := c.find(r, form.Key)
	if err != nil {
		return session.Strike{}, err
	}
	if form.Line != "" {
		return memory.Line(c.Context(), r, scope, t.Session, form.Line)
	}
	works, err := r.WorksOf(c.Context(), scope, t.Session)
	i := slices.IndexFunc(works, func(w session.Work) bool { return form.Branch == "" || w.Branch == form.Branch })
	switch {
	case err != nil:
		return session.Strike{}, err
	case i < 0:
		return session.Strike{}, failf(http.StatusNotFound, "session %s has no snapshot there to add to", t.Session.Ref())
	}
	return memory.Gap(works[i], form.Section)
}

// confirm agrees with an agent that a line is wrong.
func (c *call) confirm() (any, error) {
	return c.ruleOnStrike(func(tx *store.Tx, reviewer memory.Reviewer, id string) (session.Strike, error) {
		return reviewer.Strike(c.Context(), tx, c.Caller.Scope(session.MayReview), id)
	})
}

// restore takes a correction back.
func (c *call) restore() (any, error) {
	return c.ruleOnStrike(func(tx *store.Tx, _ memory.Reviewer, id string) (session.Strike, error) {
		return memory.Restore(c.Context(), tx, c.Caller.Scope(session.MayReview), id, false)
	})
}

func (c *call) ruleOnStrike(ruling func(*store.Tx, memory.Reviewer, string) (session.Strike, error)) (any, error) {
	var form named
	var ruled session.Strike
	err := c.change(&form, func(tx *store.Tx) error {
		strikes, err := memory.Strikes(c.Context(), tx.Reader, c.Caller.Scope(session.MayRead), session.Hidden, session.Struck)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(strikes, func(s session.Strike) bool { return s.ID == form.ID })
		if i < 0 {
			return failf(http.StatusNotFound, "no correction in force is called %q", form.ID)
		}
		reviewer, err := c.Caller.Reviewer(strikes[i].Project, time.Now())
		if err == nil {
			ruled, err = ruling(tx, reviewer, form.ID)
		}
		return err
	})
	return ruled, err
}

// approve marks a session's snapshots as reviewed.
func (c *call) approve() (any, error) {
	var form struct {
		session.Key
		// Version is that of the heading that the reviewer was shown.
		Version string `json:"version"`
	}
	return struct{}{}, c.change(&form, func(tx *store.Tx) error {
		t, err := c.find(tx.Reader, form.Key)
		if err != nil {
			return err
		}
		reviewer, err := c.Caller.Reviewer(t.Session.Project, time.Now())
		if err != nil {
			return err
		}
		// The mark covers all of them, so it takes the right in each one's project, seen or not.
		works, err := tx.WorksOf(c.Context(), store.Everywhere(), t.Session)
		if err == nil && len(works) == 0 {
			err = failf(http.StatusConflict, "session %s has no snapshot to review", t.Session.Ref())
		}
		for _, w := range works {
			err = cmp.Or(err, c.Caller.Check(session.MayReview, w.Project))
		}
		if err != nil {
			return err
		}
		if version, err := c.versionOf(tx.Reader, t.Session); err != nil {
			return err
		} else if form.Version != "" && form.Version != version {
			return failf(http.StatusConflict, "the snapshot of session %s has changed since it was shown; reload, and read it again", t.Session.Ref())
		}
		return reviewer.Approve(c.Context(), tx, t.Session)
	})
}

// versionOf names all that a review of a session would cover now.
func (c *call) versionOf(r store.Reader, s store.Record) (string, error) {
	ids, err := memory.Reviewable(c.Context(), r, s)
	return session.Hash(ids...), err
}

// drop takes a session out of handoffs, or puts it back.
func (c *call) drop() (any, error) {
	var form struct {
		session.Key
		Undo bool `json:"undo"`
	}
	return struct{}{}, c.change(&form, func(tx *store.Tx) error {
		t, err := c.find(tx.Reader, form.Key)
		if err != nil {
			return err
		}
		return handoff.Drop(c.Context(), tx, c.Env.Home, t.Session, !form.Undo)
	})
}
