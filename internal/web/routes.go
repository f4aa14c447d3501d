package web

import (
	"net/http"

	"github.com/baton/baton/session"
)

// Routes returns the API that the page uses. docs/api.md describes each.
func Routes() []Route {
	const get = http.MethodGet
	const read = session.MayRead
	return []Route{
		{Method: get, Path: "/api/me", Needs: read, Answer: (*Call).me},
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
