package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// prepareStart leaves the answer for a start in the folder where a session has just begun or ended. After
// each turn it would cost more than it saves. It comes after the store is closed, since a stamp needs SQLite's log empty.
func prepareStart(ctx context.Context, env config.Env, policy config.Policy, entries []spool.Entry) error {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e spool.Entry) bool { return e.Moment == "" || e.Chat.Conversation != "" })
	if len(entries) == 0 {
		return nil
	}
	last := entries[len(entries)-1]
	if last.Moment != session.Started && last.Moment != session.Ended {
		return nil
	}
	stamp := store.NewStamp(env)
	if stamp == "" {
		return nil
	}
	s, err := store.OpenReadOnly(ctx, env)
	if err != nil {
		return err
	}
	p := project.Locate(last.Dir)
	peek := ingest.Peek{Env: env, Policy: policy, Dir: last.Dir, Until: time.Now().Add(time.Second)}
	return errors.Join(s.View(ctx, func(r store.Reader) error { return handoff.Prepare(ctx, r, stamp, last.Session.Agent, p, peek) }), s.Close())
}
