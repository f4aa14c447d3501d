package web

import (
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (c *call) sessions() (any, error) {
	page, err := c.paging(50)
	if err != nil {
		return nil, err
	}
	var lines []session.IndexLine
	err = c.readIn(func(r store.Reader, scope store.Scope) (err error) {
		lines, err = r.IndexOf(c.Context(), scope, c.param("agent"), c.query["branch"], page.offset+page.limit+1)
		return err
	})
	shown, more := pageOf(lines, page)
	return struct {
		Sessions []session.IndexLine `json:"sessions"`
		More     bool                `json:"more"`
	}{shown, more}, err
}

// heading is what is known of a session without opening its archive.
type heading struct {
	session.IndexLine
	// Events is the number of its last event. It is 0 if the transcript is on another device.
	Events    int                 `json:"events"`
	Open      bool                `json:"open"`
	Subagents []session.IndexLine `json:"subagents"`
	// Version changes with its snapshots. It is for those who may review them.
	Version string `json:"version,omitempty"`
}

func (c *call) session() (any, error) {
	h := heading{Subagents: []session.IndexLine{}}
	err := c.inSession(func(r store.Reader, scope store.Scope, t search.Target) error {
		line, lineErr := r.IndexLineOf(c.Context(), scope, t.Session)
		if h.IndexLine, h.Open = line, t.Session.Open; !t.Session.IsReported() {
			h.Events = t.Session.LastSeq
		}
		subagents, err := r.Subagents(c.Context(), t.Session.Key)
		for _, sub := range subagents {
			if err == nil && scope.Covers(session.Place{Project: sub.Project, Audience: sub.Audience}) {
				line, err = r.IndexLineOf(c.Context(), scope, sub)
				h.Subagents = append(h.Subagents, line)
			}
		}
		if err == nil && c.Caller.RightIn(t.Session.Project).Includes(session.MayReview) {
			h.Version, err = c.versionOf(r, t.Session)
		}
		return errors.Join(lineErr, store.Despite(err))
	})
	return h, err
}

// episode returns a session's episode as it now stands. Only its story grows with the session, so that is paged.
func (c *call) episode() (any, error) {
	page, err := c.paging(100)
	if err != nil {
		return nil, err
	}
	var out struct {
		session.Episode
		Story []session.Item `json:"story"`
		More  bool           `json:"more"`
	}
	err = c.inSession(func(r store.Reader, scope store.Scope, t search.Target) (err error) {
		out.Episode, _, err = search.Searcher{Reader: r}.EpisodeOf(c.Context(), scope, t.Session)
		return err
	})
	inStory := func(item session.Item) bool { return item.Section == session.Story }
	out.Story, out.More = pageOf(slices.DeleteFunc(slices.Clone(out.Items), func(item session.Item) bool { return !inStory(item) }), page)
	out.Items, out.Chunks = list(slices.DeleteFunc(out.Items, inStory)), list(out.Chunks)
	return out, err
}

// told returns what a session was really given.
func (c *call) told() (any, error) {
	injections := []session.Injection{}
	err := c.inSession(func(r store.Reader, scope store.Scope, t search.Target) error {
		recorded, err := r.InjectionsOf(c.Context(), scope, t.Session)
		for _, i := range recorded {
			injections = append(injections, i.Injection)
		}
		return err
	})
	return struct {
		Injections []session.Injection `json:"injections"`
	}{injections}, err
}

type runningSession struct {
	session.IndexLine
	// Notes are a file of this machine's, so a member gets none.
	Notes *notes.Notes `json:"notes,omitempty"`
}

// running returns the open sessions whose hooks have fired in the last hour.
func (c *call) running() (any, error) {
	running := []runningSession{}
	err := c.readIn(func(r store.Reader, scope store.Scope) error {
		live, err := r.LiveSessions(c.Context(), scope, time.Now().Add(-time.Hour))
		for _, s := range live {
			line, err := r.IndexLineOf(c.Context(), scope, s)
			if err != nil {
				return err
			}
			entry := runningSession{IndexLine: line}
			if c.Caller.Local {
				kept, err := notes.Read(c.Env.Home, s.Key)
				if entry.Notes = &kept; err != nil {
					kept.Warning = err.Error() // one file that cannot be read hides no other session
				}
			}
			running = append(running, entry)
		}
		return err
	})
	return struct {
		Sessions []runningSession `json:"sessions"`
	}{running}, err
}
