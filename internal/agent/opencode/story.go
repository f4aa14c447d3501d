package opencode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// story is a session, from whichever schema or file it came.
type story struct {
	session.Session
	dir string
	// undoneFrom is the first message that the user has taken back. Its row stays until the next prompt.
	undoneFrom string
	messages   []message
	skipped    int
}

// message is what one of opencode's messages holds so far.
type message struct {
	id      string
	created int64
	// opens is set for all that the model does not write, which begins a turn.
	opens  bool
	events []session.Event
}

// content names the story's events, and retracts those that were undone since it left resume.
//
// A fork copies messages under new ids, and opencode 2 takes over those of
// opencode 1 without the ids of their parts. Both keep the times. So an event
// is known by its family, the time of its turn, and its number in that turn.
func (s story) content(resume []byte) livedb.Content {
	c := livedb.Content{Skipped: s.skipped, Resume: resume}
	if c.Session = s.Session; strings.HasPrefix(s.Title, "New session - ") || strings.HasPrefix(s.Title, "Child session - ") {
		c.Session.Title = ""
	}
	if len(s.messages) == 0 {
		return c // it may have been deleted, which is no request to forget
	}
	before, now := parseOutline(resume), outline{}
	if now.family = before.family; !slices.ContainsFunc(s.messages, func(m message) bool { return before.has(m.created) }) || now.family == "" {
		now.family = s.family()
	}
	undone := false
	for _, m := range s.messages {
		undone = undone || m.id == s.undoneFrom
		if m.opens || len(now.turns) == 0 {
			now.open(m.created)
		}
		for i, e := range m.events {
			if e.Identity = now.next(); undone {
				c.Retract = append(c.Retract, e.Identity)
				continue
			}
			e.ID, e.Time, e.Dir = agent.NthID(m.id, i), cmp.Or(e.Time, at(m.created)), cmp.Or(e.Dir, s.dir)
			if e.Origin == session.FromOwner && s.Parent != "" {
				e.Origin = session.FromAssistant
			}
			c.Events = append(c.Events, e)
		}
	}
	if s.skipped == 0 { // or else what is missing may only be damaged
		c.Retract = append(c.Retract, before.beyond(now)...)
	}
	c.Resume = now.bytes()
	return c
}

// family returns what a session has in common with its forks alone: how it begins.
func (s story) family() string {
	if s.Parent != "" && s.ForkOf == "" {
		return session.Hash(s.ID) // subagents may start at one instant with the same words
	}
	for _, m := range s.messages {
		if len(m.events) > 0 {
			// opencode 2 adds a paragraph for each attachment of a prompt that it takes over.
			opening, _, _ := strings.Cut(redact.Text(m.events[0].Text), "\n\n")
			return session.Hash(strconv.FormatInt(m.created, 10), opening)
		}
	}
	return ""
}

func at(millis int64) time.Time { return jsonl.Plausible(time.UnixMilli(millis)) }
