package hook

import (
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// tell returns what the session is to be told now, and any trouble with capture that it came across.
func (c *call) tell(ctx context.Context) (handoff.Injection, error) {
	if c.inChat() {
		return c.tellChat(ctx)
	}
	j := journalOf(c.env.Home, c.project, c.key)
	var heard hearing
	if c.Moment == session.Prompted || c.Moment == session.Resumed {
		heard = j.read()
	}
	if !c.isStart() {
		defer j.active(c.Moment, c.Transcript)
		if c.Moment != session.Prompted || heard.known && !heard.othersActive {
			return handoff.Injection{}, nil
		}
	}
	a, err := within(storePatience, func() (answer, error) { return c.ask(ctx, heard) })
	switch {
	case err != nil && c.Moment == session.Started:
		return handoff.FromCopy(c.env.Home, c.project, c.began), err
	case err != nil:
		return handoff.Injection{}, err
	case c.Moment != session.Compacted:
		j.told(a.Told, c.began)
	}
	return a.Injection, a.trouble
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
	peek := ingest.Peek{Env: c.env, Policy: c.policy, Dir: c.Dir, Entries: entries, Until: c.began.Add(freshness)}
	if c.Moment != session.Started || c.inChat() {
		// The session's own transcript is wanted too, and may never have been named before.
		peek.Entries = append(peek.Entries, c.entry(time.Now()))
	}
	s, err := store.OpenReadOnly(ctx, c.env.Home.Database())
	if err != nil {
		return a, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	err = s.View(ctx, func(r store.Reader) error {
		if c.inChat() {
			a.Injection, err = c.askChat(ctx, r, peek)
			return err
		}
		desk, err := handoff.Open(ctx, r, c.project, peek)
		if err != nil {
			return err
		}
		desk.Self = c.key
		switch c.Moment {
		case session.Started:
			a.Injection, err = desk.AtStart(ctx)
		case session.Compacted:
			a.Injection, err = desk.AfterCompaction(ctx, notes.Amend(c.env.Home, c.key))
		default:
			a.Injection, err = desk.News(ctx, heard.told, heard.known, c.Prompt)
		}
		if c.isStart() {
			a.trouble = c.diagnose(ctx, desk.View, entries)
		}
		return err
	})
	return a, err
}
