package web

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// mostListed is the most that a limit may ask for.
const mostListed = 500

// number returns a parameter that is a whole number within bounds, or usual if it is left out.
func (c *Call) number(name string, usual, least, most int) (int, error) {
	if c.Param(name) == "" {
		return usual, nil
	}
	n, err := strconv.Atoi(c.Param(name))
	if err != nil || n < least || n > most {
		return 0, badRequest("%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

// paging is the part of a list that is asked for.
type paging struct{ offset, limit int }

func (c *Call) paging(usual int) (p paging, err error) {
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
func (c *Call) sessionKey() session.Key {
	return session.Key{Agent: c.Param("agent"), Source: c.Param("source"), ID: c.Param("session")}
}

// find looks a session up in the caller's scope. A key without an agent is taken for a REF.
func (c *Call) find(r store.Reader, key session.Key) (search.Target, error) {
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
		return search.Target{}, Errorf(http.StatusNotFound, "%s has no session called %q; it may have been forgotten", key.Agent, key.Ref())
	}
	target, err := search.Resolve(c.Context(), r, scope, key.ID)
	if err != nil && !errors.Is(err, search.ErrUnknownRef) {
		err = badRequest("%v", err)
	}
	return target, err
}

// inSession runs body with the session that the query names.
func (c *Call) inSession(body func(store.Reader, store.Scope, search.Target) error) error {
	return c.read(func(r store.Reader) error {
		target, err := c.find(r, c.sessionKey())
		if err != nil {
			return err
		}
		return body(r, c.Caller.Scope(session.MayRead), target)
	})
}
