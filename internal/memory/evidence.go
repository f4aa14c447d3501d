package memory

import (
	"cmp"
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

// ProposeFrom is [Propose] for what an agent offers in the middle of a session, whose key may be empty.
func ProposeFrom(ctx context.Context, tx *store.Tx, key session.Key, m session.Memory, now time.Time) (_ Outcome, err error) {
	if m.Sources, err = trace(ctx, tx.Reader, key, m.Text); err != nil {
		return Outcome{}, err
	}
	return Propose(ctx, tx, m, now)
}

// trace finds where in a session an agent got what it offers: in a person's words
// if they can be, else in a tool's output, and else in the request that it was answering.
func trace(ctx context.Context, r store.Reader, key session.Key, text string) ([]session.Source, error) {
	const lookBack, enough = 300, 0.5
	if key.ID == "" {
		return nil, nil
	}
	s, err := store.OrZero(r.Session(ctx, key))
	if err != nil || s.Row == 0 {
		return []session.Source{{Key: key}}, err
	}
	terms := prose.TermsOf(text)
	var request string
	best, shares := map[session.Kind]string{}, map[session.Kind]float64{session.Prompt: enough, session.Result: enough}
	err = r.Events(ctx, store.Everywhere(), s, max(1, s.LastSeq-lookBack), s.LastSeq, func(e session.Event) error {
		if e.Kind == session.Prompt {
			request = e.ID
		} else if e.Kind != session.Result {
			return nil
		}
		if _, share := closest(e.Text, terms); share >= shares[e.Kind] {
			best[e.Kind], shares[e.Kind] = e.ID, share
		}
		return nil
	})
	source := session.Source{Key: key}
	if best[session.Prompt] != "" || best[session.Result] == "" {
		source.Events = append(source.Events, cmp.Or(best[session.Prompt], request))
	}
	// Output that fits better than the person's words is shown beside them.
	if best[session.Result] != "" && (best[session.Prompt] == "" || shares[session.Result] > shares[session.Prompt]) {
		source.Events = append(source.Events, best[session.Result])
	}
	source.Events = slices.DeleteFunc(source.Events, func(id string) bool { return id == "" })
	return []session.Source{source}, err
}

// Describe returns a case for reading.
func (c Case) Describe() string {
	where := "this project"
	if c.Audience != session.OwnerOnly {
		where = string(c.Audience) + " alone"
	} else if c.Project == "" {
		where = "every project"
	}
	text := fmt.Sprintf("%s: a %s for %s, by %s on %s", c.ID, c.Kind, where, c.Author, day(c.Proposed))
	switch c.Status {
	case session.Proposed:
		text += "; only proposed"
	case session.Superseded:
		text += "; superseded"
	default:
		text += fmt.Sprintf("; %s by %s on %s", c.Status, c.Reviewer, day(c.Reviewed))
	}
	if c.Device != "" {
		text += ", on device " + c.Device
	}
	text += "\n  " + c.Text + "\n" + c.elsewhere()
	for _, e := range c.Evidence {
		switch {
		case e.File != "":
			text += fmt.Sprintf("  From %s's own memory: %s\n", e.Agent, e.File)
		case e.Gone:
			text += "  Its evidence is gone. " + e.Text + "\n"
		default:
			text += fmt.Sprintf("  %s (%s, %s, %s): “%s”\n", e.label(), e.Ref, e.Agent, day(e.Time), e.Text)
		}
	}
	verb := "Supersedes"
	if c.Status == session.Proposed {
		verb = "Would supersede"
	}
	for _, old := range c.Replaces {
		text += fmt.Sprintf("  %s %s: %s\n", verb, old.ID, old.Text)
	}
	return text
}

func day(t time.Time) string { return t.Local().Format(time.DateOnly) }

func (e Evidence) label() string {
	if e.Unrelated {
		return "Not in the user's words; offered while answering"
	}
	switch e.Origin {
	case session.FromOwner:
		return "The user said"
	case session.FromPerson:
		return "Another person said"
	case session.FromTool:
		return "TOOL OUTPUT, not the user, said"
	}
	return "The agent said"
}
