// Package search finds things in the history: by their words and meaning with
// [Searcher.Find], and by their names with [Resolve].
package search

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/internal/index"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Layer is one of the four layers of the history.
type Layer string

// The layers, from the most curated.
const (
	Memory   Layer = "memory"
	State    Layer = "state"
	Episode  Layer = "episode"
	Artifact Layer = "artifact"
)

// Role is who a hit's text came from.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Query is a search.
type Query struct {
	Text  string
	Limit int
	// PerSession keeps only the best hit of each session.
	PerSession bool
	store.Filter
	Layer Layer
	Role  Role
}

// Hit is one result.
type Hit struct {
	Ref string `json:"ref"`
	// Kind is the kind of event, or for curated text its layer.
	Kind  string `json:"kind"`
	Layer Layer  `json:"layer"`
	Role  Role   `json:"role"`
	session.Key
	// Message is the id of the event, or for curated text of the one that it rests on.
	Message string    `json:"message"`
	Time    time.Time `json:"time,omitzero"`
	Branch  string    `json:"branch"`
	Project string    `json:"project"`
	// Elsewhere is the name of the hit's project, if that is not the one searched from.
	Elsewhere string `json:"elsewhere,omitempty"`
	// Chunk is the REF of the events around it.
	Chunk   string `json:"chunk"`
	Snippet string `json:"snippet"`
	session.Provenance
}

// Results are the hits of a search, the best first.
type Results struct {
	Hits []Hit `json:"hits"`
	// Notes say how the search fell short, as when it could not use meaning.
	Notes []string `json:"notes"`
}

// Searcher searches from some place.
type Searcher struct {
	Reader store.Reader
	// Project is the one searched from, and Here its part of the store.
	Project project.Project
	Here    store.Scope
	Reach   Reach
	Chunks  Chunking
	// Meaning is nil unless an embedding model has been chosen.
	Meaning *embed.Model
	Now     time.Time
	// Home knows where solution docs have been written. Without it none are searched.
	Home config.Home
}

// For returns the searcher of an audience. What was said with others than the owner is in no one project.
func (s Searcher) For(audience session.Audience) Searcher {
	if s.Here.Audience = audience; audience != session.OwnerOnly {
		s.Reach = Everywhere
	}
	return s
}

// Reach says when a search goes beyond its own project.
type Reach int

// The reaches.
const (
	OwnProject Reach = iota
	WhenNeeded       // if nothing in the project has all of the query's words
	Everywhere
)

// Find returns the best hits: curated text that has all of the query's words,
// from memories, the branch's state and episodes, and after it the transcripts.
func (s Searcher) Find(ctx context.Context, q Query) (Results, error) {
	f := &finding{Searcher: s, query: q, scope: s.Here, Results: Results{Hits: []Hit{}, Notes: []string{}}, records: map[int64]store.Record{}}
	text := readQuery(q.Text, s.Now)
	if len(text.terms) == 0 {
		return f.Results, nil
	}
	f.locator = index.NewLocator(text.terms)
	var err error
	if f.ranker, err = newRanker(ctx, s.Reader, s.Here, text, s.Chunks); err != nil {
		return f.Results, err
	}
	everywhere := store.Scope{AllProjects: true, Audience: s.Here.Audience}
	if s.Reach == Everywhere {
		f.scope = everywhere
	}
	if err = f.run(ctx); err == nil && s.Reach == WhenNeeded && !f.satisfied {
		f.scope, f.Hits = everywhere, []Hit{}
		err = f.run(ctx)
	}
	if err == nil && len(f.Hits) == 0 && q.Agent != "" {
		err = f.noteUnknownAgent(ctx)
	}
	return f.Results, err
}

// noteUnknownAgent keeps a misspelt agent from looking like an empty history.
func (f *finding) noteUnknownAgent(ctx context.Context) error {
	stats, err := f.Reader.Stats(ctx, f.scope)
	var agents []string
	for _, s := range stats {
		agents = append(agents, s.Agent)
	}
	if len(agents) > 0 && !slices.Contains(agents, f.query.Agent) {
		f.note(fmt.Sprintf("No session here is from an agent called %q. There are: %s.", f.query.Agent, strings.Join(agents, ", ")))
	}
	return err
}

// finding is one search under way.
type finding struct {
	Searcher
	Results
	*ranker
	query   Query
	locator *index.Locator
	scope   store.Scope
	// satisfied is set once a hit has had all of the query's words.
	satisfied bool
	records   map[int64]store.Record
	// tried holds the events that were opened to look for the literal query, since most of them become hits.
	tried map[store.Position]session.Event
	// vector is the query's, once the model has given it.
	vector embed.Vector
}

func (f *finding) run(ctx context.Context) error {
	f.tried = map[store.Position]session.Event{} // an event that one scope hides, the next may show
	// A model's episode may have words that its session has not.
	told, err := f.toldEpisodes(ctx)
	if err != nil {
		return err
	}
	rows := f.sessionRows()
	for _, episode := range told {
		rows = append(rows, episode.row)
	}
	if f.Meaning != nil {
		rows = nil // meaning may be found where no word is
	}
	spans, err := f.Reader.Spans(ctx, f.scope, f.query.Filter, rows)
	if err != nil {
		return err
	}
	candidates := f.rank(spans, func(span store.Span) float64 {
		if f.isHere(span.Project) {
			return 1 + thisProjectLift
		}
		return 1
	})
	if candidates, err = f.addMeaning(ctx, spans, candidates); err != nil {
		return err
	}
	if err := f.addCurated(ctx, spans, told, candidates); err != nil {
		return err
	}
	if f.wants(Artifact) {
		return f.addEvents(ctx, candidates)
	}
	return nil
}

// note says once how the search fell short.
func (f *finding) note(text string) {
	if !slices.Contains(f.Notes, text) {
		f.Notes = append(f.Notes, text)
	}
}

func (f *finding) wants(layer Layer) bool { return f.query.Layer == "" || f.query.Layer == layer }

func (f *finding) isHere(project string) bool { return slices.Contains(f.Here.Projects, project) }
