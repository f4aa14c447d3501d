package web

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/baton/baton/internal/agent/generic"
	"github.com/baton/baton/internal/mcp"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

// Routes returns the page's, and those that only a hub has.
func (h *Hub) Routes() []Route {
	return append(Routes(),
		Route{Method: http.MethodPost, Path: "/mcp", Needs: session.MayRead, MostBody: h.Limits.Body, Handler: h.mcp()},
		Route{Method: http.MethodPost, Path: stream.HubPath, Needs: session.MayRead, MostBody: h.Limits.Body, Answer: (*call).sync},
		Route{Method: http.MethodPost, Path: "/api/events", Needs: session.MayWrite, MostBody: h.Limits.Body, Answer: (*call).postEvents},
	)
}

// mcp leaves it to the tool to tell an agent what it did wrong. What a client is to retry, or is past a limit, gets a status.
func (h *Hub) mcp() http.HandlerFunc {
	tools := mcp.NewHub(h.Team, h.env(), h.Version, h.Limits.Query)
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := tools.Answer(r)
		if errors.Is(err, mcp.ErrNotOneCall) {
			refuse(w, badRequest("%v", err))
			return
		} else if err != nil {
			refuse(w, unreadable(err))
			return
		}
		switch entryOf(r).tool = reply.Tool; {
		case reply.Failure == nil:
			reply.Send(w)
		case errors.Is(reply.Failure, mcp.ErrLongQuery):
			refuse(w, failf(http.StatusRequestEntityTooLarge, "%v", reply.Failure))
		default:
			entryOf(r).err = reply.Failure
			refuse(w, veiled(r, reply.Failure))
		}
	}
}

// posted says what a post of events has come to.
type posted struct {
	Project string `json:"project"`
	// Events counts those that were new, so for a retry it is 0.
	Events int `json:"events"`
	// Sessions has the REF of each.
	Sessions []string `json:"sessions"`
	Warning  string   `json:"warning,omitempty"`
}

// postEvents stores lines of the generic format: all of them, or none.
func (c *call) postEvents() (any, error) {
	const mostSessions = 100
	open, err := c.flag("open")
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(c.Request.Body)
	if err != nil {
		return nil, unreadable(err)
	}
	batch, err := generic.Parse(string(body), c.Request.Header.Get("Idempotency-Key"))
	switch {
	case err != nil:
		return nil, badRequest("nothing was stored: %v", err)
	case len(batch.Parts) == 0:
		return nil, badRequest("the body is empty; send one message a line, as docs/generic-format.md describes")
	case len(batch.Parts) > mostSessions:
		return nil, failf(http.StatusRequestEntityTooLarge, "one request may add to %d sessions", mostSessions)
	}
	answer := posted{Warning: batch.Warning}
	err = c.Update(c.Request, func(tx *store.Tx) error {
		p, err := c.Caller.Project(c.Context(), tx.Reader, session.MayWrite, mcp.Setting(c.Request, "project"))
		if err != nil {
			return err
		}
		answer.Project = p.Key
		for _, part := range batch.Parts {
			added, err := team.Post(c.Context(), tx, p, part.Session.ID, part.Events, open, time.Now())
			if err != nil {
				return err
			}
			answer.Events, answer.Sessions = answer.Events+added, append(answer.Sessions, c.Caller.SessionIn(p, part.Session.ID).Ref())
		}
		return nil
	})
	return answer, err
}
