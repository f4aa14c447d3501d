package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/session"
)

// check is one pass over all sessions.
type check struct {
	Monitor
	folder
	report Report
	// before is the progress as it was read, and after that of the sessions which are still there.
	before map[string]progress
	after  map[string]*progress
	// rules has nil for a workspace whose config is broken.
	rules map[string]*rules
	// first are the rules for the agents that have no workspace.
	first *rules
	// captured says of each workspace whether the user lets baton keep what is said there.
	captured map[string]bool
	watched  []*watched
	// sizes is set if the other agents' have changed.
	sizes map[string]transcript
}

// progress is how far a session has been dealt with. Each field but the size is a hash.
type progress struct {
	// Stamp is how the session stood when it had Bytes.
	Stamp string `json:"stamp,omitempty"`
	Bytes int64  `json:"bytes,omitempty"`
	Level Level  `json:"level,omitempty"`
	// Saved is how the session and the rules stood when its files were last brought up to date.
	Saved string `json:"saved,omitempty"`
	// Ending is set from when a large session is about to begin afresh, or is found to have, until its last turns are saved.
	Ending bool `json:"ending,omitempty"`
	// Retired is how the session stood when a reset was confirmed.
	Retired string `json:"retired,omitempty"`
}

// watched is a session of a warden's.
type watched struct {
	*Session
	warden   agent.Warden
	live     agent.Live
	rules    *rules
	progress *progress
}

func (w *watched) chat() chat { return chat{w.Agent, w.live.Chat, w.live.Seat} }

func (m Monitor) begin() *check {
	f := folderOf(m.Env.Home)
	return &check{
		Monitor: m, folder: f, before: readJSON[map[string]progress](f.progress()), after: map[string]*progress{}, rules: map[string]*rules{}, captured: map[string]bool{},
		report: Report{Sessions: []*Session{}, DryRun: m.DryRun, Notes: []string{}, Errors: []string{}},
	}
}

// measure lists the sessions, and with everyone set those of the agents that are never retired too.
func (c *check) measure(ctx context.Context, everyone bool) {
	var others []agent.Host
	for _, host := range all.Hosts() {
		if warden, ok := host.(agent.Warden); ok {
			c.measureWarden(ctx, warden)
		} else if everyone {
			others = append(others, host)
		}
	}
	c.first = cmp.Or(c.first, defaultRules())
	c.report.Interval = c.first.interval
	if everyone {
		c.measureOthers(ctx, others)
	}
	slices.SortStableFunc(c.report.Sessions, func(a, b *Session) int {
		return cmp.Or(highestFirst(a.Level, b.Level), cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Key, b.Key))
	})
}

func (c *check) rulesOf(workspace string) *rules {
	r, loaded := c.rules[workspace]
	if !loaded {
		var err error
		r, err = loadRules(workspace)
		c.rules[workspace], c.first = r, cmp.Or(c.first, r)
		c.report.fail(err)
	}
	return r
}

func (c *check) progressOf(names ...string) *progress {
	id := session.Hash(names...)
	if c.after[id] == nil {
		c.after[id] = new(c.before[id])
	}
	return c.after[id]
}

// live asks a warden for its sessions, and spares it from measuring those that have not changed.
func (c *check) live(ctx context.Context, warden agent.Warden) ([]agent.Live, error) {
	return warden.Live(ctx, c.Env, func(key, stamp string) (int64, bool) {
		p := c.progressOf(warden.Name(), key)
		return p.Bytes, p.Stamp == session.Hash(stamp)
	})
}

func (c *check) measureWarden(ctx context.Context, warden agent.Warden) {
	for _, workspace := range warden.Workspaces(c.Env) {
		c.rulesOf(workspace)
	}
	sessions, err := c.live(ctx, warden)
	c.report.fail(err)
	for _, live := range sessions {
		w := &watched{warden: warden, live: live, rules: c.rulesOf(live.Workspace), progress: c.progressOf(warden.Name(), live.Key)}
		if w.rules == nil {
			continue
		}
		w.Session = &Session{
			Key: ingest.CleanID(live.Key), Agent: warden.Name(), Session: ingest.Clean(live.ID), Type: cmp.Or(live.Type, otherType), Name: ingest.Clean(live.Name),
			Bytes: live.Bytes, Level: w.rules.level(live.Type, live.Bytes), Busy: live.Busy, Steps: []string{}, Files: []string{},
			id: live.Key, weigh: func(ctx context.Context) (Bloat, error) {
				s := scale{}
				err := warden.Weigh(ctx, w.live, s.add)
				return s.bloat(), err
			},
		}
		c.watched, c.report.Sessions = append(c.watched, w), append(c.report.Sessions, w.Session)
	}
}

// find returns the session with a key or an id, or the only one with a name.
func (c *check) find(key string) (*Session, error) {
	var named []*Session
	for _, s := range c.report.Sessions {
		if s.Key == key || s.Session == key {
			return s, nil
		} else if s.Name != "" && slug(s.Name) == slug(key) || key == string(session.MainChat) && s.Type == session.MainChat {
			named = append(named, s)
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return nil, fmt.Errorf("%d sessions are called %q, such as %s and %s; give a key", len(named), key, named[0].Key, named[1].Key)
	case len(c.report.Errors) > 0:
		return nil, errors.New(c.report.Errors[0])
	}
	return nil, fmt.Errorf("no session is called %q; baton monitor stats lists them", key)
}
