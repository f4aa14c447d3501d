package web

import (
	"cmp"
	"net/http"
	"os"
	"slices"

	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

type projectEntry struct {
	store.ProjectUse
	Name string `json:"name"`
	// Aliases are the other keys that its history is filed under.
	Aliases []string `json:"aliases"`
	Chat    bool     `json:"chat"`
	// Here is set for the project of the folder that the server was started in.
	Here  bool          `json:"here"`
	Right session.Right `json:"right"`
}

func (c *call) projects() (any, error) {
	entries := []projectEntry{}
	err := c.read(func(r store.Reader) error {
		uses, err := r.ProjectUses(c.Context(), c.Caller.Scope(session.MayRead))
		for _, use := range uses {
			if i := slices.IndexFunc(entries, func(e projectEntry) bool { return slices.Contains(e.Aliases, use.Key) }); i >= 0 {
				entries[i].Sessions += use.Sessions
			} else if err == nil {
				var entry projectEntry
				entry, err = c.describe(r, use)
				entries = append(entries, entry)
			}
		}
		return err
	})
	return struct {
		Projects []projectEntry `json:"projects"`
	}{entries}, err
}

func (c *call) describe(r store.Reader, use store.ProjectUse) (projectEntry, error) {
	e := projectEntry{ProjectUse: use, Right: c.Caller.RightIn(use.Key), Chat: session.Place{Project: use.Key}.InChat()}
	scope, err := c.Caller.ScopeIn(c.Context(), r, session.MayRead, use.Key)
	if err != nil {
		return e, err
	}
	e.Aliases = slices.DeleteFunc(slices.Clone(scope.Projects), func(key string) bool { return key == use.Key })
	e.Here = c.Caller.Local && slices.Contains(scope.Projects, project.Locate(c.Dir).Key)
	if e.Chat {
		last, err := c.lastOfChat(r, scope)
		e.Name = cmp.Or(last.Name, last.Conversation, use.Key)
		return e, err
	}
	e.Name, err = c.nameOf(r, use.Key)
	return e, err
}

func (c *call) nameOf(r store.Reader, key string) (string, error) {
	name, err := r.ProjectName(c.Context(), key)
	if i := slices.IndexFunc(c.Caller.Grants, func(g session.Grant) bool { return g.Project == key }); i >= 0 {
		name = cmp.Or(name, c.Caller.Grants[i].Name)
	}
	return cmp.Or(name, key), err
}

func (c *call) lastOfChat(r store.Reader, scope store.Scope) (store.Record, error) {
	sessions, err := r.Sessions(c.Context(), scope)
	if len(sessions) == 0 {
		return store.Record{}, err
	}
	return sessions[len(sessions)-1], err
}

func (c *call) read(body func(store.Reader) error) error { return c.Read(c.Context(), body) }

// readIn is like read, in the project that the query names, or else in all of the caller's.
func (c *call) readIn(body func(store.Reader, store.Scope) error) error {
	return c.read(func(r store.Reader) error {
		if c.param("project") == "" {
			return body(r, c.Caller.Scope(session.MayRead))
		}
		_, scope, err := c.scopeOf(r, c.param("project"))
		if err != nil {
			return err
		}
		return body(r, scope)
	})
}

// readOne is like readIn, for what makes sense of one project only. The local owner's is that of the server's folder, unless they name another.
func (c *call) readOne(body func(r store.Reader, scope store.Scope, key string) error) error {
	return c.read(func(r store.Reader) (err error) {
		var scope store.Scope
		key := c.param("project")
		switch {
		case key != "" || !c.Caller.Local:
			key, scope, err = c.scopeOf(r, key)
		default:
			key = project.Locate(c.Dir).Key
			scope, err = c.Caller.ScopeIn(c.Context(), r, session.MayRead, key)
		}
		if err != nil {
			return err
		}
		return body(r, scope, key)
	})
}

// scopeOf returns the key of a project and the caller's view of it. A member may also give its name.
// A mistyped key is an error, lest it pass for an empty history.
func (c *call) scopeOf(r store.Reader, key string) (string, store.Scope, error) {
	if !c.Caller.Local {
		p, err := c.Caller.Project(c.Context(), r, session.MayRead, key)
		if key = p.Key; err != nil {
			return key, store.Scope{}, err
		}
	}
	scope, err := c.Caller.ScopeIn(c.Context(), r, session.MayRead, key)
	granted := slices.ContainsFunc(c.Caller.Grants, func(g session.Grant) bool { return g.Project == key })
	if err != nil || granted || c.Caller.Local && key == project.Locate(c.Dir).Key {
		return key, scope, err
	}
	uses, err := r.ProjectUses(c.Context(), scope)
	if err == nil && len(uses) == 0 {
		err = failf(http.StatusNotFound, "no project has the key %q; /api/projects lists them", key)
	}
	return key, scope, err
}

// checkout is a folder of this machine in which a project is worked on.
type checkout struct {
	project.Project
	dir string
}

// checkouts returns those that a scope's work was done in: the server's own first, and then the latest. A member has none.
func (c *call) checkouts(r store.Reader, scope store.Scope) (found []checkout, err error) {
	if !c.Caller.Local {
		return nil, nil
	}
	places, err := r.Places(c.Context(), scope)
	seen := map[string]bool{}
	for _, place := range append([]session.Place{{Root: c.Dir}}, places...) {
		if seen[place.Root] || place.InChat() {
			continue
		}
		seen[place.Root] = true
		if info, err := os.Stat(place.Root); err != nil || !info.IsDir() {
			continue
		}
		p := project.Locate(place.Root)
		if scope.AllProjects || slices.ContainsFunc(p.Keys(), func(key string) bool { return slices.Contains(scope.Projects, key) }) {
			found = append(found, checkout{p, place.Root})
		}
	}
	return found, err
}
