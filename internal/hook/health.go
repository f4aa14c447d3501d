package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/setup"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// diagnose looks for signs that capture has died.
func (c *call) diagnose(ctx context.Context, view *ingest.View, entries []spool.Entry) error {
	if err := c.lastFailure(); err != nil {
		return err
	}
	// The worker that an earlier start woke should have been done long ago.
	stranded := slices.ContainsFunc(entries, func(e spool.Entry) bool { return e.Moment == session.Started && time.Since(e.Time) > time.Minute })
	if stranded && !worker.Busy(c.env.Home) {
		return errors.New("the worker has not been running")
	}
	for _, s := range view.Unhooked() {
		reported := slices.ContainsFunc(entries, func(e spool.Entry) bool { return e.Session.Agent == s.Agent })
		if reported || s.Agent == c.key.Agent {
			continue
		}
		last, err := view.LastHook(ctx, s.Agent)
		if connected := setup.ConnectedAt(c.env.Home, s.Agent); err == nil && !connected.IsZero() && s.Began.After(connected) && s.Began.Sub(last) > time.Minute {
			return fmt.Errorf("%s ran without its hooks, so it gets no handoffs", s.Agent)
		}
	}
	return nil
}

// lastFailure returns the worker's, if it still stands.
func (c *call) lastFailure() error {
	if problem, err := os.ReadFile(c.env.Home.Problem()); err == nil {
		return errors.New(string(problem))
	}
	return nil
}

// warn adds trouble to what the user sees at a start. Mid-session it would only nag, and in
// a chat with others the user is not the one to see it.
func (c *call) warn(told handoff.Injection, trouble error) handoff.Injection {
	if errors.Is(trouble, store.ErrOutdated) {
		trouble = c.lastFailure() // unless it has failed to, the worker is migrating the store
	}
	if trouble != nil && c.isStart() && (!c.inChat() || c.Audience == session.OwnerOnly) {
		warning := "baton: capture is not working: " + prose.ClipMiddle(ingest.Clean(trouble.Error()), 200) + ". Run: baton doctor"
		told.Notice = strings.TrimSpace(told.Notice + "\n" + warning)
	}
	if c.isStart() && !c.inChat() {
		if notice := replica.HubNotice(c.env.Home); notice != "" {
			told.Notice = strings.TrimSpace(told.Notice + "\nbaton: " + prose.ClipMiddle(notice, 200) + ". Run: baton team")
		}
	}
	return told
}
