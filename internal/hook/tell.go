package hook

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// tell returns what the session is to be told now, and any trouble with capture that it came across.
func (c *call) tell(ctx context.Context) (handoff.Injection, error) {
	if c.inChat() {
		return c.tellChat(ctx)
	}
	if c.forOthers() {
		return handoff.Injection{}, nil
	}
	j := journalOf(c.env.Home, c.project, c.key)
	var heard hearing
	if c.Moment == session.Prompted || c.Moment == session.Resumed {
		heard = j.read()
	}
	if !c.isStart() {
		defer j.active(c.Moment, c.Transcript)
		if c.Moment != session.Prompted || heard.known && !heard.othersActive && len(heard.arrived) == 0 {
			return handoff.Injection{}, nil
		}
	}
	if c.mayOpen(heard) {
		c.briefing = handoff.BriefedAt(c.env.Home, c.key.Agent, c.project).Take()
	} else if c.storeIsRemote() && !c.isStart() {
		return handoff.Injection{}, nil
	}
	a, err := c.inquire(ctx, heard)
	switch {
	case c.OpensAtPrompt && c.isStart():
		return handoff.Injection{}, cmp.Or(err, a.trouble)
	case err != nil && c.mayOpen(heard) && c.briefing.Told.IsZero():
		return handoff.FromCopy(c.env.Home, c.project, c.began), err
	case err != nil:
		return handoff.Injection{}, err
	case c.Moment != session.Compacted:
		j.told(a.Told, c.began)
	}
	return a.Injection, a.trouble
}

// mayOpen reports whether this is when a new session gets its handoff.
func (c *call) mayOpen(heard hearing) bool {
	if c.OpensAtPrompt {
		return c.Moment == session.Prompted && !heard.known
	}
	return c.Moment == session.Started
}

type answer struct {
	handoff.Injection
	trouble error
}

func (c *call) ask(ctx context.Context, heard hearing) (a answer, err error) {
	entries, err := spool.List(c.env.Home)
	if err != nil {
		return a, err
	}
	peek := ingest.Peek{Env: c.env, Policy: c.policy, Dir: c.Dir, Entries: entries, Until: c.began.Add(freshness)}.Ahead(c.project)
	if c.Moment != session.Started || c.inChat() {
		// The session's own transcript is wanted too, and may never have been named before.
		peek.Entries = append(peek.Entries, c.entry(time.Now()))
	} else if c.mayOpen(heard) && c.briefing.Told.IsZero() {
		if told, holds := handoff.Prepared(ctx, c.project, peek, c.key, c.Transcript); holds {
			return answer{told, c.lastFailure()}, nil
		}
	}
	growStack(false)
	s, err := c.open(ctx)
	if err != nil {
		return a, err
	}
	// A hook is about to exit, which closes a file at a fraction of the cost. On a server this runs in a worker.
	if s.Shared() {
		defer func() { err = errors.Join(err, s.Close()) }()
	}
	var era store.Era
	err = s.View(ctx, func(r store.Reader) error {
		if era, err = r.Era(ctx); err != nil {
			return err
		}
		if c.inChat() {
			a.Injection, err = c.askChat(ctx, r, peek)
			return err
		}
		desk, err := handoff.Open(ctx, r, c.project, peek)
		if err != nil {
			return err
		}
		desk.Self = c.key
		a.Injection, err = c.compose(ctx, desk, heard)
		if c.isStart() {
			a.trouble = c.diagnose(ctx, desk.View, entries)
		}
		return err
	})
	a.Era = era
	return a, err
}

// open opens the store. A hook never migrates it, so after an upgrade it gives the worker a moment to.
func (c *call) open(ctx context.Context) (*store.Store, error) {
	s, err := store.OpenReadOnly(ctx, c.env)
	if !errors.Is(err, store.ErrOutdated) {
		return s, err
	}
	if err := worker.Wake(c.env); err != nil {
		return nil, err
	}
	for errors.Is(err, store.ErrOutdated) && time.Since(c.began) < freshness {
		time.Sleep(5 * time.Millisecond)
		s, err = store.OpenReadOnly(ctx, c.env)
	}
	return s, err
}

func (c *call) compose(ctx context.Context, desk *handoff.Desk, heard hearing) (handoff.Injection, error) {
	opens := c.mayOpen(heard)
	if opens && c.OpensAtPrompt {
		// The journal does not go back far, so this may be an old session.
		_, spoken, err := desk.View.Outline(ctx, c.key)
		if opens = !spoken; err != nil {
			return handoff.Injection{}, err
		}
	}
	switch {
	case !c.briefing.Told.IsZero():
		return desk.AfterBriefing(ctx, c.briefing.Told)
	case opens:
		return desk.AtStart(ctx)
	case c.OpensAtPrompt && c.isStart():
		return handoff.Injection{}, nil
	case c.Moment == session.Compacted:
		return desk.AfterCompaction(ctx, notes.Amend(c.env.Home, c.key))
	}
	desk.Arrived = heard.arrived
	news, err := desk.News(ctx, heard.told, heard.known, c.Prompt)
	if err != nil {
		return news, err
	}
	return desk.WithLateMemories(ctx, news)
}
