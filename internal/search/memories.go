package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// addMemories adds those that have most of the query's words. They are few, so they need no index.
// Proposals are left out: a search would hand them to an agent.
func (f *finding) addMemories(ctx context.Context, room int) error {
	if f.query.File != "" || len(f.query.Branches) > 0 {
		return nil
	}
	memories, err := memory.InForce(ctx, f.Reader, f.scope)
	slices.SortStableFunc(memories, func(a, b session.Memory) int { return cmp.Compare(f.termsIn(b.Text), f.termsIn(a.Text)) })
	for _, m := range memories {
		found := f.termsIn(m.Text)
		enough := found == f.needed || found >= 2 && found*2 >= f.needed || found > 0 && f.query.Layer == Memory
		if err != nil || !enough || len(f.Hits) >= room {
			break
		}
		hit := Hit{Ref: m.ID, Kind: string(Memory), Layer: Memory, Role: User, Time: m.Reviewed, Project: m.Project, Snippet: f.snippet(m.Text)}
		hit.Provenance = session.Provenance{Device: m.Device, Reviewer: m.Reviewer}
		if i := slices.IndexFunc(m.Sources, func(s session.Source) bool { return len(s.Events) > 0 }); i >= 0 {
			hit.Key, hit.Message = m.Sources[i].Key, m.Sources[i].Events[0]
		}
		if !f.admits(hit) || !f.hasPhrases(m.Text) {
			continue
		}
		if m.Project != "" && !f.isHere(m.Project) {
			hit.Elsewhere, err = f.Reader.ProjectName(ctx, m.Project)
		}
		f.Hits, f.satisfied = append(f.Hits, hit), f.satisfied || found == f.needed
	}
	return err
}

// showMemory returns a memory with its evidence.
func (s Searcher) showMemory(ctx context.Context, scope store.Scope, m session.Memory) (Shown, error) {
	c, err := memory.CaseOf(ctx, s.Reader, scope, m)
	if err == nil {
		err = c.SeenFrom(ctx, s.Reader, s.Here.Projects)
	}
	return Shown{
		Ref: m.ID, Text: c.Describe(), Memory: &c,
		Items: []session.Item{}, Memories: []session.Memory{}, Subagents: []string{}, Events: []session.Event{},
	}, err
}

// linkMemories names those that rest on the events that are shown.
func (out *Shown) linkMemories(ctx context.Context, r store.Reader, scope store.Scope) error {
	memories, err := memory.InForce(ctx, r, scope)
	out.Memories = slices.DeleteFunc(memories, func(m session.Memory) bool {
		return !slices.ContainsFunc(m.Sources, func(s session.Source) bool {
			return s.Key == out.Key && slices.ContainsFunc(out.Events, restsOn(session.Item{Events: s.Events}))
		})
	})
	for _, m := range out.Memories {
		out.Text += "Remembered as " + m.ID + ": " + m.Text + "\n"
	}
	return err
}
