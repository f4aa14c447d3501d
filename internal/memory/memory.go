// Package memory keeps what a person has approved for good, and their word on
// snapshots. Whatever anyone else offers goes through [Propose], and reaches no
// agent until [Promote]. [Brief] is what a session start is told.
package memory

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

const (
	// Longest is the most bytes that a memory may have.
	Longest = 1000
	// WaitsFor is how long a proposal waits for a review before it expires.
	WaitsFor = 30 * 24 * time.Hour
	// mostWaiting is how many proposals one project may have waiting.
	mostWaiting = 50

	idPrefix = "mem-"
)

// IsRef reports whether a REF has the form of a memory's id.
func IsRef(ref string) bool { return strings.HasPrefix(ref, idPrefix) }

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:8]) }

// Outcome is what became of something that was offered.
type Outcome struct {
	session.Memory
	// Known is set if this was there already, and only gained a source.
	Known bool `json:"known"`
}

// Verdict says what became of a proposal, to whoever made it.
func (o Outcome) Verdict() string {
	if o.Status == session.Promoted {
		return "That is remembered already, as " + o.ID + "."
	}
	return "Proposed as " + o.ID + ". No session is told of it until the user accepts it in `baton review`."
}

// ErrDeclined is returned, with the reason, for a proposal that is not taken.
var ErrDeclined = errors.New("it was not proposed")

// Propose offers a memory for review. It needs a text, an author and an audience.
// One that is known already is merged with that, even if it has been rejected.
func Propose(ctx context.Context, tx *store.Tx, m session.Memory, now time.Time) (Outcome, error) {
	m, err := drafted(m, now)
	if err != nil {
		return Outcome{}, err
	}
	if forgotten, err := tx.Forgotten(ctx, m.Text); err != nil || forgotten {
		return Outcome{}, cmp.Or(err, fmt.Errorf("%w, as the user has had it forgotten", ErrDeclined))
	}
	others, err := neighbours(ctx, tx.Reader, m)
	if err != nil {
		return Outcome{}, err
	}
	if twin, found := twinOf(m, others); found {
		return merge(ctx, tx, twin, m)
	}
	m.Supersedes = ids(rivals(m, others))
	others = slices.DeleteFunc(others, func(other session.Memory) bool { return !isWaiting(other, now) || !asWide(m, other) })
	if len(others) >= mostWaiting {
		return Outcome{}, fmt.Errorf("%w, as %d proposals are waiting for baton review", ErrDeclined, len(others))
	}
	return Outcome{Memory: m}, tx.SaveMemory(ctx, m)
}

// drafted returns a new proposal, fit to store.
func drafted(m session.Memory, now time.Time) (_ session.Memory, err error) {
	if m.Text, err = checked(m.Text); err != nil {
		return m, err
	}
	switch m.Kind = cmp.Or(m.Kind, kindOf(m.Text)); m.Kind {
	case session.Fact, session.Decision, session.Preference:
	default:
		return m, fmt.Errorf("%w: %q is not a fact, decision or preference", ErrUnfit, m.Kind)
	}
	m.ID, m.Status, m.Proposed, m.Author = newID(idPrefix), session.Proposed, now.UTC(), prose.Clip(ingest.Clean(m.Author), 100)
	m.Sources, m.Supersedes = append([]session.Source{}, m.Sources...), []string{}
	return m, nil
}

// ErrUnfit is returned, with the reason, for a text that cannot be a memory.
var ErrUnfit = errors.New("that cannot be remembered")

// checked returns text without secrets, and on one line so that it cannot pass for a heading.
func checked(text string) (string, error) {
	switch text = strings.Join(strings.Fields(ingest.Clean(text)), " "); {
	case text == "":
		return "", fmt.Errorf("%w: the text is empty", ErrUnfit)
	case len(text) > Longest:
		return "", fmt.Errorf("%w: it has %d bytes, and every session pays for each; keep it under %d", ErrUnfit, len(text), Longest)
	}
	return text, nil
}

func kindOf(text string) session.MemoryKind {
	switch words := prose.Words(text); {
	case words.HasAny("decided", "chose", "agreed", "went with", "switched to", "we use"):
		return session.Decision
	case words.HasAny("prefer", "prefers", "always", "never", "from now on", "likes", "wants") || words.StartsWith("use", "don't", "do not", "avoid", "stop", "please", "keep"):
		return session.Preference
	}
	return session.Fact
}

// neighbours returns the memories of m's audience that hold where m does, or for a global one anywhere.
func neighbours(ctx context.Context, r store.Reader, m session.Memory) ([]session.Memory, error) {
	scope, err := r.ScopeOf(ctx, "", []string{m.Project})
	if err != nil {
		return nil, err
	}
	scope.AllProjects = m.Project == ""
	others, err := r.Memories(ctx, scope, "")
	return slices.DeleteFunc(others, func(other session.Memory) bool { return other.Audience != m.Audience || other.ID == m.ID }), err
}

// asWide reports whether two neighbours both hold everywhere, or both in one project.
func asWide(a, b session.Memory) bool { return (a.Project == "") == (b.Project == "") }

// twinOf returns the memory that makes a proposal needless.
func twinOf(m session.Memory, others []session.Memory) (session.Memory, bool) {
	stance := prose.StanceOf(m.Text)
	for _, status := range []session.MemoryStatus{session.Promoted, session.Rejected, session.Proposed, session.Superseded} {
		for _, other := range others {
			if other.Status != status {
				continue
			}
			theirs := prose.StanceOf(other.Text)
			// A reviewer may have reworded what these very words proposed.
			seen := slices.ContainsFunc(other.Offered, func(text string) bool { return stance.Same(prose.StanceOf(text)) })
			switch repeats := seen || stance.Repeats(theirs); {
			case status == session.Rejected && (repeats || theirs.Repeats(stance)):
			case status == session.Superseded && repeats && !addsSource(other, m):
			case status != session.Superseded && repeats && (seen || other.Project == "" || m.Project != ""):
			default:
				continue
			}
			return other, true
		}
	}
	return session.Memory{}, false
}

func addsSource(known, offered session.Memory) bool {
	return len(offered.Sources) == 0 || len(withSources(known.Sources, offered.Sources)) > len(known.Sources)
}

// withSources adds those from other sessions and files.
func withSources(sources, more []session.Source) []session.Source {
	sources = slices.Clone(sources)
	for _, source := range more {
		if !slices.ContainsFunc(sources, func(s session.Source) bool { return s.Key == source.Key && s.File == source.File }) {
			sources = append(sources, source)
		}
	}
	return sources
}

// merge credits a twin with the sources of what was offered. New evidence renews an expired proposal.
func merge(ctx context.Context, tx *store.Tx, twin, offered session.Memory) (Outcome, error) {
	const mostSources = 20
	if twin.Status == session.Rejected {
		return Outcome{}, fmt.Errorf("%w, as the user has rejected it before", ErrDeclined)
	}
	if !addsSource(twin, offered) || len(twin.Sources) >= mostSources {
		return Outcome{Memory: twin, Known: true}, nil
	}
	if twin.Sources = withSources(twin.Sources, offered.Sources); twin.Status == session.Proposed {
		twin.Proposed = offered.Proposed
	}
	return Outcome{Memory: twin, Known: true}, tx.SaveMemory(ctx, twin)
}

// rivals returns the memories that m may take the place of. One project's never replaces one that holds everywhere.
func rivals(m session.Memory, others []session.Memory) []session.Memory {
	stance := prose.StanceOf(m.Text)
	return slices.DeleteFunc(slices.Clone(others), func(other session.Memory) bool {
		return other.Status != session.Promoted || !asWide(m, other) || !stance.Rivals(prose.StanceOf(other.Text))
	})
}

func isWaiting(m session.Memory, now time.Time) bool {
	return m.Status == session.Proposed && now.Sub(m.Proposed) <= WaitsFor
}

func ids(memories []session.Memory) []string {
	list := []string{}
	for _, m := range memories {
		list = append(list, m.ID)
	}
	return list
}
