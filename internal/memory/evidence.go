package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Evidence is the passage of a source that bears on a memory.
type Evidence struct {
	// Ref opens the event. File is set instead for an agent's own memory file.
	Ref    string         `json:"ref,omitempty"`
	File   string         `json:"file,omitempty"`
	Agent  string         `json:"agent"`
	Origin session.Origin `json:"origin"`
	Time   time.Time      `json:"time,omitzero"`
	Text   string         `json:"text,omitempty"`
	// Unrelated is set for a request that the agent was answering, and that does not say what it offered.
	Unrelated bool `json:"unrelated,omitempty"`
	// Gone is set where the archive no longer has the event, or cannot read it. Text then says so.
	Gone bool `json:"gone,omitempty"`
}

// Case is a memory with all that a person needs to rule on it.
type Case struct {
	session.Memory
	Evidence []Evidence `json:"evidence"`
	// Replaces holds the memories that it supersedes, or would.
	Replaces []session.Memory `json:"replaces"`

	// otherProject is set by [Case.SeenFrom].
	otherProject string
}

// Waiting returns the proposals that have not expired, oldest first.
func Waiting(ctx context.Context, r store.Reader, scope store.Scope, now time.Time) ([]Case, error) {
	proposals, err := r.Memories(ctx, scope, session.Proposed)
	cases := []Case{}
	for _, m := range slices.Backward(proposals) {
		if err == nil && isWaiting(m, now) {
			var c Case
			c, err = CaseOf(ctx, r, scope, m)
			cases = append(cases, c)
		}
	}
	return cases, err
}

// CaseOf gathers the evidence of a memory, as far as it is in scope.
func CaseOf(ctx context.Context, r store.Reader, scope store.Scope, m session.Memory) (c Case, err error) {
	c = Case{Memory: m, Evidence: []Evidence{}, Replaces: []session.Memory{}}
	if m.Status == session.Proposed {
		rivals, err := Rivals(ctx, r, m)
		if c.Supersedes = ids(rivals); err != nil {
			return c, err
		}
	}
	for _, id := range c.Supersedes {
		if old, err := store.OrZero(r.Memory(ctx, scope, id)); err != nil {
			return c, err
		} else if old.ID != "" {
			c.Replaces = append(c.Replaces, old)
		}
	}
	for _, source := range m.Sources {
		found, err := evidenceIn(ctx, r, scope, source, m.Text)
		if c.Evidence = append(c.Evidence, found...); err != nil {
			return c, err
		}
	}
	return c, nil
}

func evidenceIn(ctx context.Context, r store.Reader, scope store.Scope, source session.Source, text string) ([]Evidence, error) {
	if source.File != "" {
		return []Evidence{{File: source.File, Agent: source.Agent, Origin: session.FromAssistant}}, nil
	}
	s, err := store.OrZero(r.Session(ctx, source.Key))
	if err != nil || s.Row == 0 {
		return nil, err
	}
	var found []Evidence
	for _, id := range source.Events {
		places, err := r.EventsNamed(ctx, scope, s, id)
		if err != nil {
			return nil, err
		}
		for _, at := range places {
			e, err := r.Event(ctx, scope, s, at.Seq)
			if errors.Is(err, store.ErrDamaged) {
				return append(found, Evidence{Ref: s.Ref(), Agent: s.Agent, Gone: true, Text: "It cannot be shown, since " + err.Error()}), nil
			} else if err != nil {
				return nil, err
			}
			passage, share := closest(e.Text, prose.TermsOf(text))
			found = append(found, Evidence{
				Ref: fmt.Sprintf("%s:%d", s.Ref(), e.Seq), Agent: s.Agent, Origin: e.Origin, Time: e.Time, Text: passage,
				Unrelated: e.Kind == session.Prompt && share == 0,
			})
		}
	}
	if len(found) >= len(source.Events) || !scope.Hears(s.Audience) {
		return found, nil
	}
	gone, err := r.GoneOf(ctx, s, 1, s.LastSeq)
	if gone.Sessions > 0 {
		found = append(found, Evidence{Ref: s.Ref(), Agent: s.Agent, Time: s.Ended, Gone: true, Text: gone.Of(s)})
	}
	return found, err
}

// closest returns the line of a text that has most of the terms, and the share of them that it has.
func closest(text string, terms prose.Terms) (passage string, share float64) {
	const mostRead, shown = 256 << 10, 300
	for line := range strings.Lines(prose.Head(text, mostRead)) {
		parts := []string{line}
		if len(line) > shown {
			parts = prose.Split(line)
		}
		for _, part := range parts {
			if n := terms.Within(prose.TermsOf(part)); n > share || strings.TrimSpace(passage) == "" {
				passage, share = part, n
			}
		}
	}
	return prose.Clip(passage, shown), share
}
