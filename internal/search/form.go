package search

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
)

// From returns the owner's searcher for a folder, set up as the settings say.
func From(ctx context.Context, r store.Reader, env config.Env, dir string) (Searcher, error) {
	s, err := asSet(r, env)
	if err != nil {
		return s, err
	}
	s.Project = project.Locate(dir)
	s.Here, err = r.ScopeOf(ctx, s.Project.Checkout(), s.Project.Keys())
	return s, err
}

func asSet(r store.Reader, env config.Env) (Searcher, error) {
	settings, err := config.LoadSettings(env)
	if err != nil {
		return Searcher{}, err
	}
	s := Searcher{Reader: r, Now: time.Now(), Home: env.Home, Chunks: Chunking{Window: settings.Search.Window, Overlap: settings.Search.Overlap}}
	if settings.Search.OtherProjects {
		s.Reach = WhenNeeded
	}
	s.Meaning, err = embed.New(env, settings.Embed)
	return s, err
}

// Form is a search as a person or an agent fills it in.
type Form struct {
	Text                                           string
	Limit                                          int
	PerSession                                     bool
	Agent, Branch, Since, Until, File, Layer, Role string
}

// Query checks a form.
func (s Searcher) Query(f Form) (q Query, err error) {
	q = Query{
		Text: f.Text, Limit: f.Limit, PerSession: f.PerSession, Layer: Layer(f.Layer), Role: Role(f.Role),
		Filter: store.Filter{Agent: all.FullName(f.Agent), Branches: s.Project.NamesOf(f.Branch)},
	}
	if strings.TrimSpace(f.Text) == "" {
		return q, errors.New("the query is empty")
	}
	if !slices.Contains([]Layer{"", Memory, State, Episode, Artifact}, q.Layer) {
		return q, fmt.Errorf("%q is not a layer: state, episode, artifact or memory", f.Layer)
	}
	if !slices.Contains([]Role{"", User, Assistant, Tool}, q.Role) {
		return q, fmt.Errorf("%q is not a role: user, assistant or tool", f.Role)
	}
	if f.File != "" {
		file := f.File
		if s.Project.Root != "" {
			file = project.RealPath(file)
		}
		if config.Within(s.Project.Root, file) {
			file = file[len(s.Project.Root):]
		}
		q.File = strings.Trim(path.Clean("/"+filepath.ToSlash(file)), "/")
	}
	if q.Since, err = ParseTime(f.Since, s.Now, false); err == nil {
		q.Until, err = ParseTime(f.Until, s.Now, true)
	}
	return q, err
}
