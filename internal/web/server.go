// Package web serves the page and its JSON API. [Local] answers the [Routes] for the owner of a machine,
// and [Hub] for the members of a team.
//
// A handler takes its scope, author and reviewer from its call's Caller alone. It holds no transaction
// once it has returned, since an open one would block an erasure.
package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/team"
	"github.com/baton/baton/session"
)

// Limits on a request, in bytes.
const (
	MostQuery = 8 << 10
	MostBody  = 64 << 10
)

// server is what the handlers work with.
type server struct {
	Env     config.Env
	Version string
	// Dir is the folder whose project the local owner sees first.
	Dir string
	// MostQuery takes the place of the usual limit.
	MostQuery int
	// Read runs body against the store as it is at one instant.
	Read func(ctx context.Context, body func(store.Reader) error) error
	// Update runs change in a transaction. When it returns, handoffs show the change.
	Update func(r *http.Request, change func(*store.Tx) error) error
	// Failed is told of each error that is the server's fault, and not the caller's.
	Failed func(r *http.Request, err error)
}

// gate lets a request through with its caller, put there by [team.With], or else answers it with [refuse].
type gate func(next http.Handler) http.Handler

// Route is one call of the API.
type Route struct {
	Method, Path string
	// Needs is the right that the caller must have in some project. The handler checks it in the one concerned.
	Needs session.Right
	// Local is set for what is only this machine's, and no member's business.
	Local bool
	// MostBody takes the place of the usual limit.
	MostBody int64
	// Answer returns what is to be sent as JSON. A route that writes its own response has Handler instead.
	Answer  func(*call) (any, error)
	Handler http.Handler
}

// Handler serves routes to those whom a gate admits, and to anyone the page's files, which hold no data.
func (s *server) Handler(admit gate, routes []Route) http.Handler {
	api := admit(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.dispatch(w, r, routes) }))
	mostQuery := cmp.Or(s.MostQuery, MostQuery)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setPolicies(w.Header())
		routed := slices.ContainsFunc(routes, func(route Route) bool { return route.Path == r.URL.Path })
		switch {
		case len(r.URL.RawQuery) > mostQuery:
			refuse(w, failf(http.StatusRequestEntityTooLarge, "the query is longer than %d bytes", mostQuery))
		case isFromElsewhere(r):
			refuse(w, failf(http.StatusForbidden, "requests from another origin are refused"))
		case routed || !servePage(w, r):
			api.ServeHTTP(w, r)
		}
	})
}

func (s *server) dispatch(w http.ResponseWriter, r *http.Request, routes []Route) {
	var methods []string
	for _, route := range routes {
		if route.Path != r.URL.Path {
			continue
		}
		if route.Method == r.Method {
			s.serve(w, r, route)
			return
		}
		methods = append(methods, route.Method)
	}
	if len(methods) == 0 {
		refuse(w, failf(http.StatusNotFound, "there is no such route; docs/api.md lists them"))
		return
	}
	w.Header().Set("Allow", strings.Join(methods, ", "))
	refuse(w, failf(http.StatusMethodNotAllowed, "that route takes %s", strings.Join(methods, " or ")))
}

func (s *server) serve(w http.ResponseWriter, r *http.Request, route Route) {
	c := &call{server: s, Request: r, Caller: team.From(r.Context())}
	err := route.admit(w, c)
	if err == nil {
		c.query, err = parseQuery(r.URL.RawQuery)
	}
	if err == nil && route.Handler != nil {
		route.Handler.ServeHTTP(w, r)
		return
	}
	var answer any
	if err == nil {
		answer, err = route.Answer(c)
	}
	if err == nil {
		send(w, http.StatusOK, answer)
		return
	}
	if statusOf(err) == http.StatusInternalServerError && (r.Context().Err() == nil || !c.Caller.Local) {
		if s.Failed(r, err); !c.Caller.Local {
			err = veiled(r, err)
		}
	}
	refuse(w, err)
}

// admit checks what can be known of a call before its body is read.
func (route Route) admit(w http.ResponseWriter, c *call) error {
	most := cmp.Or(route.MostBody, MostBody)
	c.Request.Body = http.MaxBytesReader(w, c.Request.Body, most)
	switch scope := c.Caller.Scope(route.Needs); {
	case c.Request.ContentLength > most:
		return &http.MaxBytesError{Limit: most}
	case route.Local && !c.Caller.Local:
		return fmt.Errorf("%w: that is only for the owner of a machine, and this is a hub", team.ErrForbidden)
	case !scope.AllProjects && len(scope.Projects) == 0:
		return fmt.Errorf("%w: %s has no %s right in any project", team.ErrForbidden, c.Caller.Name, route.Needs)
	}
	return nil
}
