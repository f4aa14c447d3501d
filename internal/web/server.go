// Package web serves the page and its JSON API. [Server.Handler] answers the [Routes] behind a [Gate],
// and [Local] is the whole of that for the owner of a machine.
//
// A handler takes its scope, author and reviewer from [Call.Caller] alone. It holds no transaction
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

// Server is what the handlers work with.
type Server struct {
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

// Gate lets a request through with its caller, put there by [team.With], or else answers it with [Refuse].
type Gate func(next http.Handler) http.Handler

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
	Answer  func(*Call) (any, error)
	Handler http.Handler
}

// Handler serves routes to those whom gate admits, and to anyone the page's files, which hold no data.
func (s *Server) Handler(gate Gate, routes []Route) http.Handler {
	api := gate(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.dispatch(w, r, routes) }))
	mostQuery := cmp.Or(s.MostQuery, MostQuery)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setPolicies(w.Header())
		routed := slices.ContainsFunc(routes, func(route Route) bool { return route.Path == r.URL.Path })
		switch {
		case len(r.URL.RawQuery) > mostQuery:
			Refuse(w, Errorf(http.StatusRequestEntityTooLarge, "the query is longer than %d bytes", mostQuery))
		case isFromElsewhere(r):
			Refuse(w, Errorf(http.StatusForbidden, "requests from another origin are refused"))
		case routed || !servePage(w, r):
			api.ServeHTTP(w, r)
		}
	})
}

func (s *Server) dispatch(w http.ResponseWriter, r *http.Request, routes []Route) {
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
		Refuse(w, Errorf(http.StatusNotFound, "there is no such route; docs/api.md lists them"))
		return
	}
	w.Header().Set("Allow", strings.Join(methods, ", "))
	Refuse(w, Errorf(http.StatusMethodNotAllowed, "that route takes %s", strings.Join(methods, " or ")))
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, route Route) {
	c := &Call{Server: s, Request: r, Caller: team.From(r.Context()), query: r.URL.Query()}
	err := route.admit(w, c)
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
	if StatusOf(err) == http.StatusInternalServerError && (r.Context().Err() == nil || !c.Caller.Local) {
		if s.Failed(r, err); !c.Caller.Local {
			err = veiled(r, err)
		}
	}
	Refuse(w, err)
}

// admit checks what can be known of a call before its body is read.
func (route Route) admit(w http.ResponseWriter, c *Call) error {
	most := route.MostBody
	if most == 0 {
		most = MostBody
	}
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
