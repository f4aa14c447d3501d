// Package search finds things in the history: by their words and meaning with
// [Searcher.Find], and by their names with [Resolve].
package search

import (
	"cmp"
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
		f.Notes = append(f.Notes, fmt.Sprintf("No session here is from an agent called %q. There are: %s.", f.query.Agent, strings.Join(agents, ", ")))
	}
	return err
}

// finding is one search under way.
type finding struct {
	Searcher
	Results
	*ranker
	query Query
	scope store.Scope
	// satisfied is set once a hit has had all of the query's words.
	satisfied bool
	records   map[int64]store.Record
	// vector is the query's, once the model has given it.
	vector embed.Vector
}

func (f *finding) run(ctx context.Context) error {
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

func (f *finding) wants(layer Layer) bool { return f.query.Layer == "" || f.query.Layer == layer }

func (f *finding) isHere(project string) bool { return slices.Contains(f.Here.Projects, project) }

// mostRead bounds the events that are opened to look for a phrase.
const mostRead = 2000

// addEvents takes candidates in order of their scores until the results are full.
func (f *finding) addEvents(ctx context.Context, candidates []candidate) error {
	phrases := f.ranker.query.phrases
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		return c.known && f.query.Role != "" && roleOfClass(c.class) != f.query.Role || len(phrases) > 0 && c.own == 0
	})
	if err := f.liftLiterals(ctx, candidates); err != nil {
		return err
	}
	read := 0
	for batch := 2*min(f.query.Limit, len(candidates)) + 8; len(candidates) > 0; batch *= 4 {
		best := takeBest(&candidates, batch)
		positions, complete := make([]store.Position, len(best)), map[store.Position]bool{}
		for i, c := range best {
			positions[i], complete[c.at] = c.at, c.complete
		}
		positions, err := f.Reader.Admitted(ctx, f.scope, f.query.Filter, positions)
		if err != nil {
			return err
		}
		for _, at := range positions {
			if len(f.Hits) >= f.query.Limit {
				return nil
			} else if read++; read > mostRead && len(phrases) > 0 {
				f.Notes = append(f.Notes, fmt.Sprintf("The phrase was looked for in the best %d messages only.", mostRead))
				return nil
			}
			added, err := f.addEvent(ctx, at)
			if err != nil {
				return err
			}
			f.satisfied = f.satisfied || added && complete[at]
		}
	}
	return nil
}

// liftLiterals puts first the events that have the query just as it was typed, as a path or an error is.
func (f *finding) liftLiterals(ctx context.Context, candidates []candidate) error {
	const mostTried, bonus = 24, 10
	literal := f.ranker.query.literal
	if literal == "" {
		return nil
	}
	complete := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !c.complete })
	lifts := map[store.Position]float32{}
	for _, c := range takeBest(&complete, mostTried) {
		_, e, err := f.open(ctx, c.at)
		if err != nil {
			return err
		}
		if strings.Contains(index.Normal(e.Searchable()), literal) {
			lifts[c.at] = bonus
		}
	}
	for i, c := range candidates {
		if c.complete {
			candidates[i].score += 1 + lifts[c.at]
		}
	}
	return nil
}

func (f *finding) session(ctx context.Context, row int64) (s store.Record, err error) {
	s, known := f.records[row]
	if !known {
		s, err = f.Reader.SessionAt(ctx, row)
		f.records[row] = s
	}
	return s, err
}

// open returns an event with its session. One that is out of scope is empty.
func (f *finding) open(ctx context.Context, at store.Position) (store.Record, session.Event, error) {
	s, err := f.session(ctx, at[0])
	if err != nil {
		return s, session.Event{}, err
	}
	e, err := store.OrZero(f.Reader.Event(ctx, f.scope, s, int(at[1])))
	return s, e, f.despite(err)
}

func (f *finding) addEvent(ctx context.Context, at store.Position) (added bool, err error) {
	if s, err := f.session(ctx, at[0]); err != nil || f.query.PerSession && f.has(s.Key, "") {
		return false, err
	}
	s, e, err := f.open(ctx, at)
	if err != nil || f.has(s.Key, e.ID) {
		return false, err
	}
	return f.add(ctx, s, e, Hit{Kind: string(e.Kind), Layer: Artifact, Role: roleOf(e)}, e.Searchable())
}

// has reports whether the results have a message of a session, or with no id any of its messages.
func (f *finding) has(key session.Key, id string) bool {
	return slices.ContainsFunc(f.Hits, func(h Hit) bool { return h.Key == key && (id == "" || h.Message == id) })
}

// add completes a hit for some text, which is e's or rests on it, unless the query rules it out.
func (f *finding) add(ctx context.Context, s store.Record, e session.Event, hit Hit, text string) (added bool, err error) {
	if text == "" || f.query.Role != "" && hit.Role != f.query.Role || !f.hasPhrases(text) {
		return false, nil
	}
	hit.Ref, hit.Chunk = fmt.Sprintf("%s:%d", s.Ref(), e.Seq), fmt.Sprintf("%s:c%d", s.Ref(), f.Chunks.Of(e.Seq, s.LastSeq))
	hit.Key, hit.Message, hit.Time, hit.Branch, hit.Project = s.Key, e.ID, e.Time, e.Branch, e.Project
	if hit.Snippet, hit.Provenance = f.snippet(text), s.Provenance; e.Seq == 0 {
		hit.Ref, hit.Chunk = s.Ref(), ""
	}
	if e.InChat() {
		hit.Elsewhere = cmp.Or(s.Name, s.Conversation)
	} else if !f.isHere(e.Project) {
		hit.Elsewhere, err = f.Reader.ProjectName(ctx, e.Project)
	}
	f.Hits = append(f.Hits, hit)
	return true, err
}

func (f *finding) hasPhrases(text string) bool {
	if len(f.ranker.query.phrases) == 0 {
		return true
	}
	normal := index.Normal(text)
	return !slices.ContainsFunc(f.ranker.query.phrases, func(phrase string) bool { return !strings.Contains(normal, phrase) })
}

func roleOf(e session.Event) Role {
	switch {
	case e.Kind == session.Call, e.Origin == session.FromTool:
		return Tool
	case e.Kind == session.Prompt, e.Kind == session.Answer:
		return User
	default:
		return Assistant
	}
}

func roleOfClass(class index.Class) Role {
	switch class {
	case index.Prompt:
		return User
	case index.Command, index.Output:
		return Tool
	default:
		return Assistant
	}
}
