package web

import (
	"net/http"

	"github.com/baton/baton/session"
)

// Routes returns the API that the page uses. docs/api.md describes each.
func Routes() []Route {
	const get, post = http.MethodGet, http.MethodPost
	const read, write, review = session.MayRead, session.MayWrite, session.MayReview
	return []Route{
		{Method: get, Path: "/api/me", Needs: read, Answer: (*Call).me},
		{Method: get, Path: "/api/projects", Needs: read, Answer: (*Call).projects},
		{Method: get, Path: "/api/branches", Needs: read, Answer: (*Call).branches},
		{Method: get, Path: "/api/handoff", Needs: read, Answer: (*Call).handoff},
		{Method: get, Path: "/api/wip", Needs: read, Answer: (*Call).wip},
		{Method: get, Path: "/api/running", Needs: read, Answer: (*Call).running},
		{Method: get, Path: "/api/sessions", Needs: read, Answer: (*Call).sessions},
		{Method: get, Path: "/api/session", Needs: read, Answer: (*Call).session},
		{Method: get, Path: "/api/events", Needs: read, Answer: (*Call).events},
		{Method: get, Path: "/api/episode", Needs: read, Answer: (*Call).episode},
		{Method: get, Path: "/api/told", Needs: read, Answer: (*Call).told},
		{Method: get, Path: "/api/snapshots", Needs: read, Answer: (*Call).snapshots},
		{Method: get, Path: "/api/search", Needs: read, Answer: (*Call).search},
		{Method: get, Path: "/api/evidence", Needs: read, Answer: (*Call).evidence},
		{Method: get, Path: "/api/review", Needs: read, Answer: (*Call).review},
		{Method: get, Path: "/api/memories", Needs: read, Answer: (*Call).memories},
		{Method: get, Path: "/api/stats", Needs: read, Answer: (*Call).stats},
		{Method: get, Path: "/api/measures", Needs: read, Answer: (*Call).measures},
		{Method: get, Path: "/api/sizes", Needs: read, Local: true, Answer: (*Call).sizes},
		{Method: get, Path: "/api/spend", Needs: read, Local: true, Answer: (*Call).spend},
		{Method: get, Path: "/api/devices", Needs: read, Local: true, Answer: (*Call).devices},
		{Method: get, Path: "/api/docs", Needs: read, Local: true, Answer: (*Call).docs},
		{Method: get, Path: "/api/doc", Needs: read, Local: true, Answer: (*Call).doc},
		{Method: post, Path: "/api/remember", Needs: write, Answer: (*Call).remember},
		{Method: post, Path: "/api/promote", Needs: review, Answer: (*Call).promote},
		{Method: post, Path: "/api/reject", Needs: review, Answer: (*Call).reject},
		{Method: post, Path: "/api/settle", Needs: review, Answer: (*Call).settle},
		{Method: post, Path: "/api/correct", Needs: review, Answer: (*Call).correct},
		{Method: post, Path: "/api/confirm", Needs: review, Answer: (*Call).confirm},
		{Method: post, Path: "/api/restore", Needs: review, Answer: (*Call).restore},
		{Method: post, Path: "/api/approve", Needs: review, Answer: (*Call).approve},
		{Method: post, Path: "/api/collect", Needs: review, Local: true, Answer: (*Call).collect},
		{Method: post, Path: "/api/drop", Needs: review, Local: true, Answer: (*Call).drop},
		{Method: post, Path: "/api/forget", Needs: review, Local: true, Answer: (*Call).forget},
	}
}

type identity struct {
	session.Member
	// Local is set for the owner of the machine, who has every right and no grants.
	Local   bool   `json:"local"`
	Version string `json:"version"`
}

func (c *Call) me() (any, error) {
	member := c.Caller.Member
	member.Grants = list(member.Grants)
	return identity{member, c.Caller.Local, c.Version}, nil
}
