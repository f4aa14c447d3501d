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
		{Method: get, Path: "/api/me", Needs: read, Answer: (*call).me},
		{Method: get, Path: "/api/projects", Needs: read, Answer: (*call).projects},
		{Method: get, Path: "/api/branches", Needs: read, Answer: (*call).branches},
		{Method: get, Path: "/api/handoff", Needs: read, Answer: (*call).handoff},
		{Method: get, Path: "/api/wip", Needs: read, Answer: (*call).wip},
		{Method: get, Path: "/api/running", Needs: read, Answer: (*call).running},
		{Method: get, Path: "/api/sessions", Needs: read, Answer: (*call).sessions},
		{Method: get, Path: "/api/session", Needs: read, Answer: (*call).session},
		{Method: get, Path: "/api/events", Needs: read, Answer: (*call).events},
		{Method: get, Path: "/api/episode", Needs: read, Answer: (*call).episode},
		{Method: get, Path: "/api/told", Needs: read, Answer: (*call).told},
		{Method: get, Path: "/api/snapshots", Needs: read, Answer: (*call).snapshots},
		{Method: get, Path: "/api/search", Needs: read, Answer: (*call).search},
		{Method: get, Path: "/api/evidence", Needs: read, Answer: (*call).evidence},
		{Method: get, Path: "/api/review", Needs: read, Answer: (*call).review},
		{Method: get, Path: "/api/memories", Needs: read, Answer: (*call).memories},
		{Method: get, Path: "/api/stats", Needs: read, Answer: (*call).stats},
		{Method: get, Path: "/api/measures", Needs: read, Answer: (*call).measures},
		{Method: get, Path: "/api/sizes", Needs: read, Local: true, Answer: (*call).sizes},
		{Method: get, Path: "/api/spend", Needs: read, Local: true, Answer: (*call).spend},
		{Method: get, Path: "/api/devices", Needs: read, Local: true, Answer: (*call).devices},
		{Method: get, Path: "/api/docs", Needs: read, Local: true, Answer: (*call).docs},
		{Method: get, Path: "/api/doc", Needs: read, Local: true, Answer: (*call).doc},
		{Method: post, Path: "/api/remember", Needs: write, Answer: (*call).remember},
		{Method: post, Path: "/api/promote", Needs: review, Answer: (*call).promote},
		{Method: post, Path: "/api/reject", Needs: review, Answer: (*call).reject},
		{Method: post, Path: "/api/settle", Needs: review, Answer: (*call).settle},
		{Method: post, Path: "/api/correct", Needs: review, Answer: (*call).correct},
		{Method: post, Path: "/api/confirm", Needs: review, Answer: (*call).confirm},
		{Method: post, Path: "/api/restore", Needs: review, Answer: (*call).restore},
		{Method: post, Path: "/api/approve", Needs: review, Answer: (*call).approve},
		{Method: post, Path: "/api/collect", Needs: review, Local: true, Answer: (*call).collect},
		{Method: post, Path: "/api/drop", Needs: review, Local: true, Answer: (*call).drop},
		{Method: post, Path: "/api/forget", Needs: review, Local: true, Answer: (*call).forget},
	}
}

type identity struct {
	session.Member
	// Local is set for the owner of the machine, who has every right and no grants.
	Local   bool   `json:"local"`
	Version string `json:"version"`
}

func (c *call) me() (any, error) {
	member := c.Caller.Member
	member.Grants = list(member.Grants)
	return identity{member, c.Caller.Local, c.Version}, nil
}
