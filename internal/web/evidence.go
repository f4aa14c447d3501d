package web

import (
	"errors"
	"net/http"
	"slices"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/notes"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// evidence is a line or a memory, and the messages behind it.
type evidence struct {
	Line    *session.Item   `json:"line,omitempty"`
	Memory  *session.Memory `json:"memory,omitempty"`
	Sources []witness       `json:"sources"`
}

// witness is a session, with those of its events that something rests on, or else an agent's own memory file.
type witness struct {
	session.IndexLine
	File   string       `json:"file,omitempty"`
	Events []shownEvent `json:"events"`
}

func (c *call) evidence() (any, error) {
	out := evidence{Sources: []witness{}}
	err := c.read(func(r store.Reader) error {
		sources, err := c.sourcesOf(r, &out)
		for _, source := range sources {
			if source.File != "" {
				out.Sources = append(out.Sources, witness{session.IndexLine{Session: session.Session{Key: source.Key}, Files: []string{}}, source.File, []shownEvent{}})
				continue
			}
			t, err := c.find(r, source.Key)
			if statusOf(err) == http.StatusNotFound {
				continue // it is on another device, or out of the caller's scope
			} else if err != nil {
				return err
			}
			line, lineErr := r.IndexLineOf(c.Context(), c.Caller.Scope(session.MayRead), t.Session)
			events, err := c.eventsNamed(r, t.Session, source.Events)
			if err = errors.Join(lineErr, err); err != nil {
				return err
			}
			out.Sources = append(out.Sources, witness{IndexLine: line, Events: events})
		}
		return err
	})
	return out, err
}

// sourcesOf looks up the memory or the line that the query names, and returns what it rests on.
func (c *call) sourcesOf(r store.Reader, out *evidence) ([]session.Source, error) {
	if id := c.param("memory"); id != "" {
		m, err := c.memory(r, id)
		out.Memory = &m
		return m.Sources, err
	}
	if c.param("line") == "" {
		return nil, badRequest("name a memory, or a session and a line")
	}
	t, err := c.find(r, c.sessionKey())
	if err != nil {
		return nil, err
	}
	line, err := c.lineOf(r, t.Session, c.param("line"))
	if out.Line = &line; line.From == nil {
		line.From = &t.Session.Key
	}
	return []session.Source{{Key: *line.From, Events: line.Events}}, err
}

// lineOf finds a line wherever one of a session's is shown, the cheapest places first.
func (c *call) lineOf(r store.Reader, s store.Record, id string) (session.Item, error) {
	ctx, scope := c.Context(), c.Caller.Scope(session.MayRead)
	current, missing := memory.Line(ctx, r, scope, s, id)
	if !errors.Is(missing, store.ErrNotFound) {
		return current.Line, missing
	}
	for _, place := range []func() ([]session.Item, error){
		func() (items []session.Item, err error) {
			entries, err := r.LogOf(ctx, scope, s)
			for _, entry := range entries {
				items = append(items, entry.Items...)
			}
			return items, err
		},
		func() (items []session.Item, err error) {
			strikes, err := r.Strikes(ctx, scope)
			for _, strike := range strikes {
				items = append(items, strike.Line)
			}
			return items, err
		},
		func() ([]session.Item, error) {
			episode, _, err := search.Searcher{Reader: r}.EpisodeOf(ctx, scope, s)
			return episode.Items, err
		},
		func() ([]session.Item, error) {
			if !c.Caller.Local {
				return nil, nil
			}
			kept, err := notes.Read(c.Env.Home, s.Key)
			return kept.Items, err
		},
	} {
		items, err := place()
		if err != nil {
			return session.Item{}, err
		}
		if i := slices.IndexFunc(items, func(item session.Item) bool { return item.ID == id }); i >= 0 {
			return items[i], nil
		}
	}
	return session.Item{}, missing
}
