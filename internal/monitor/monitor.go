// Package monitor keeps an assistant's chat sessions from bloating, and loses
// none of them. [Monitor.Check] measures every session, writes what matters into
// the workspace's memory files, and has those that are too large begun afresh.
// [Reflect] draws lessons after each turn, and [Lessons] and [Summary] are what hooks tell.
//
// All that it writes is made from the archive, so every step can be taken again.
// What a check has to do follows from the sessions as they are, and not from where the last one stopped.
package monitor

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
)

// Monitor checks the sessions of all agents on this machine.
type Monitor struct {
	Env config.Env
	// Archive stores what is new in some transcripts.
	Archive func(context.Context, []ingest.File) (ingest.Report, error)
	// DryRun has a check say what it would do, and write nothing.
	DryRun bool
	// Agree is asked whether sessions may be retired, until the config at a path has the answer. It is nil if nobody can say.
	Agree func(path string) (yes, answered bool)
	// Quiet is how long a session must have been silent to be retired.
	Quiet time.Duration
}

// Check measures every session and acts on its level. What goes wrong with one is in the report, and does not stop the others.
func (m Monitor) Check(ctx context.Context) (report Report, err error) {
	if m.DryRun {
		c := m.begin()
		c.measure(ctx, true)
		c.plan(ctx)
		return c.report, ctx.Err()
	}
	err = folderOf(m.Env.Home).checking(ctx, func() error {
		c := m.begin()
		c.measure(ctx, true)
		c.act(ctx)
		report = c.report
		return ctx.Err()
	})
	return report, err
}

// SetUp writes the config and asks for leave to retire, as a first check does, and does no more.
func (m Monitor) SetUp(ctx context.Context) (report Report, err error) {
	err = folderOf(m.Env.Home).checking(ctx, func() error {
		c := m.begin()
		c.measure(ctx, false)
		c.setUp()
		if report = c.report; len(report.Errors) > 0 {
			return errors.New(report.Errors[0])
		}
		return nil
	})
	return report, err
}

// Variables names those of the environment that a scheduled check needs to find the sessions and the model. None holds a secret.
func Variables() []string {
	names := []string{"BATON_MODEL", "OLLAMA_ENDPOINT"}
	for _, warden := range wardens() {
		names = append(names, warden.Variables()...)
	}
	return names
}

// Stats measures every session, and writes nothing. It says what takes up those that are large, or the one with a key.
func (m Monitor) Stats(ctx context.Context, key string) (Report, error) {
	c := m.begin()
	c.measure(ctx, true)
	if key != "" {
		s, err := c.find(key)
		if err != nil {
			return c.report, err
		}
		c.report.Sessions = []*Session{s}
	}
	for _, s := range c.report.Sessions {
		if key != "" || s.Level.Reaches(Notice) {
			s.explain(ctx)
		}
	}
	return c.report, ctx.Err()
}

// Sizes is like [Monitor.Stats], but does not read the large sessions to say what takes them up.
func (m Monitor) Sizes(ctx context.Context) (sizes []Gauge, failures []string) {
	c := m.begin()
	c.measure(ctx, true)
	own := map[*Session]*rules{}
	for _, w := range c.watched {
		own[w.Session] = w.rules
	}
	for _, s := range c.report.Sessions {
		sizes = append(sizes, Gauge{s, cmp.Or(own[s], c.first).limits(s.Type)})
	}
	return sizes, c.report.Errors
}

// Reflect draws the lessons from some sessions' latest turns. It uses no model, and leaves alone a workspace where the monitor has never run.
func (m Monitor) Reflect(ctx context.Context, s *store.Store, sessions []store.Record) (err error) {
	k, known := keeper{folderOf(m.Env.Home), s}, map[string]*rules{}
	for _, record := range sessions {
		host, _ := all.Host(record.Agent)
		warden, ok := host.(agent.Warden)
		if !ok || record.Conversation == "" {
			continue
		}
		c := chat{record.Agent, record.Chat, warden.Seat(m.Env, record.Conversation)}
		if _, loaded := known[c.Workspace]; !loaded {
			known[c.Workspace], _ = loadRules(c.Workspace) // a check reports a broken config
		}
		about, kept := c.subject()
		if r := known[c.Workspace]; kept && r != nil && r.saved != nil && r.reflects && k.profile(about).isBehind(record) {
			_, failure := k.learn(ctx, c, r, false)
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (p *profile) isBehind(s store.Record) bool {
	return p.Cursors[s.ID] == nil || p.Cursors[s.ID].Rules < s.LastSeq
}

func wardens() (found []agent.Warden) {
	for _, host := range all.Hosts() {
		if warden, ok := host.(agent.Warden); ok {
			found = append(found, warden)
		}
	}
	return found
}
