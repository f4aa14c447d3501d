package memory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Budget is the most bytes that memories take of a session start.
const Budget = 1500

// InForce returns the promoted memories of a scope that no strike hides, newest first.
func InForce(ctx context.Context, r store.Reader, scope store.Scope) ([]session.Memory, error) {
	memories, err := r.Memories(ctx, scope, session.Promoted)
	if err != nil || len(memories) == 0 {
		return []session.Memory{}, err
	}
	strikes, err := r.Strikes(ctx, scope)
	return slices.DeleteFunc(memories, func(m session.Memory) bool {
		return slices.ContainsFunc(strikes, func(s session.Strike) bool { return s.Line.ID == m.ID && s.Status != session.Restored })
	}), err
}

// Brief returns what an agent is told of a scope's memories, in at most room bytes.
// If not all fit, those that have most to do with the text about come first.
func Brief(ctx context.Context, r store.Reader, scope store.Scope, agent, about string, room int) (string, error) {
	return brief(ctx, r, scope, about, room, func(m session.Memory) bool { return !slices.Contains(m.LoadedBy, agent) })
}

// BriefOf is like [Brief], for just the memories with some ids.
func BriefOf(ctx context.Context, r store.Reader, scope store.Scope, ids []string, room int) (string, error) {
	return brief(ctx, r, scope, "", room, func(m session.Memory) bool { return slices.Contains(ids, m.ID) })
}

func brief(ctx context.Context, r store.Reader, scope store.Scope, about string, room int, wanted func(session.Memory) bool) (string, error) {
	memories, err := InForce(ctx, r, scope)
	said := map[string]bool{} // two devices may each have remembered the same words
	memories = slices.DeleteFunc(memories, func(m session.Memory) bool {
		// The owner may look at every audience's memories, but their sessions are told only their own.
		if m.Audience != scope.Audience || !wanted(m) || said[m.Text] {
			return true
		}
		said[m.Text] = true
		return false
	})
	if err != nil || len(memories) == 0 {
		return "", err
	}
	heading := "## Memories (approved by the user)\n"
	if slices.ContainsFunc(memories, func(m session.Memory) bool { return m.Team }) {
		heading = "## Memories (approved by the user, or the teammate named)\n"
	}
	line := func(m session.Memory) string { return "- " + m.Text + byline(m) + "\n" }
	more := func(n int) string { return fmt.Sprintf("(%d more: `baton memories`)\n", n) }
	room, size := min(room, Budget), len(heading)
	for _, m := range memories {
		size += len(line(m))
	}
	if size > room {
		byRelevance(memories, prose.TermsOf(about))
		room -= len(more(len(memories)))
	}
	text, left := heading, 0
	for _, m := range memories {
		if len(text)+len(line(m)) <= room {
			text += line(m)
		} else {
			left++
		}
	}
	if len(text) > room {
		return "", nil
	} else if left > 0 {
		text += more(left)
	}
	return text, nil
}

func byline(m session.Memory) string {
	switch {
	case !m.Team:
		return ""
	case m.Author == m.Reviewer:
		return " (" + m.Reviewer + ")"
	}
	return " (" + m.Author + ", approved by " + m.Reviewer + ")"
}

// byRelevance puts first the memories that share rare words with the work at hand. Among the rest
// a preference, which bears on any task, comes before a fact, and the project's before a global one.
func byRelevance(memories []session.Memory, about prose.Terms) {
	terms, count := make([]prose.Terms, len(memories)), map[string]int{}
	for i, m := range memories {
		terms[i] = prose.TermsOf(m.Text)
		for _, term := range terms[i] {
			count[term]++
		}
	}
	scores := map[string]float64{}
	for i, m := range memories {
		for _, term := range terms[i] {
			if _, found := slices.BinarySearch(about, term); found {
				scores[m.ID] += math.Log(float64(len(memories)) / float64(count[term]))
			}
		}
		if m.Kind == session.Preference {
			scores[m.ID] += 2
		}
		if m.Project != "" {
			scores[m.ID]++
		}
	}
	slices.SortStableFunc(memories, func(a, b session.Memory) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
}
