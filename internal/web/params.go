package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// mostListed is the most that a limit may ask for.
const mostListed = 500

// parseQuery refuses what [url.URL.Query] would drop: without its project or its filter, a call means something else.
func parseQuery(raw string) (url.Values, error) {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, badRequest("the query is malformed (%v); write %% as %%25 and ; as %%3B", err)
	}
	return query, nil
}

// flag returns a parameter that is true or false, and false if it is left out.
func (c *call) flag(name string) (bool, error) {
	set, err := strconv.ParseBool(cmp.Or(c.param(name), "false"))
	if err != nil {
		return false, badRequest("%s must be true or false", name)
	}
	return set, nil
}

// number returns a parameter that is a whole number within bounds, or usual if it is left out.
func (c *call) number(name string, usual, least, most int) (int, error) {
	if c.param(name) == "" {
		return usual, nil
	}
	n, err := strconv.Atoi(c.param(name))
	if err != nil || n < least || n > most {
		return 0, badRequest("%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

// paging is the part of a list that is asked for.
type paging struct{ offset, limit int }

func (c *call) paging(usual int) (p paging, err error) {
	const farthest = 1 << 24
	if p.offset, err = c.number("offset", 0, 0, farthest); err == nil {
		p.limit, err = c.number("limit", usual, 1, mostListed)
	}
	return p, err
}

func pageOf[T any](all []T, p paging) (page []T, more bool) {
	end := min(len(all), p.offset+p.limit)
	return list(all[min(p.offset, end):end]), end < len(all)
}

// sessionKey returns the session that the query names.
func (c *call) sessionKey() session.Key {
	return session.Key{Agent: c.param("agent"), Source: c.param("source"), ID: c.param("session")}
}

// find looks a session up in the caller's scope. A key without an agent is taken for a REF.
func (c *call) find(r store.Reader, key session.Key) (search.Target, error) {
	if key.ID == "" {
		return search.Target{}, badRequest("name a session")
	}
	scope := c.Caller.Scope(session.MayRead)
	named, err := r.SessionsNamed(c.Context(), scope, key.ID)
	if err != nil {
		return search.Target{}, err
	}
	if i := slices.IndexFunc(named, func(s store.Record) bool { return s.Key == key }); i >= 0 {
		return search.Target{Session: named[i]}, nil
	}
	if key.Agent != "" {
		return search.Target{}, failf(http.StatusNotFound, "%s has no session called %q; it may have been forgotten", key.Agent, key.Ref())
	}
	target, err := search.Resolve(c.Context(), r, scope, key.ID)
	if err != nil && !errors.Is(err, search.ErrUnknownRef) {
		err = badRequest("%v", err)
	}
	return target, err
}

// inSession runs body with the session that the query names.
func (c *call) inSession(body func(store.Reader, store.Scope, search.Target) error) error {
	return c.read(func(r store.Reader) error {
		target, err := c.find(r, c.sessionKey())
		if err != nil {
			return err
		}
		return body(r, c.Caller.Scope(session.MayRead), target)
	})
}
