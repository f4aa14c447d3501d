package replica

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func fitMemory(m *session.Memory, from store.Edition) bool {
	const longestName, mostSources = 100, 20
	m.Text, m.Author, m.Reviewer = prose.Clip(m.Text, memory.Longest), prose.Clip(m.Author, longestName), prose.Clip(m.Reviewer, longestName)
	*m = travelling(*m)
	m.Sources, m.Device = m.Sources[:min(mostSources, len(m.Sources))], cleanName(m.Device)
	return memory.IsRef(m.ID) && m.ID == from.Subject && m.Project == from.Project && m.Text != "" && m.Audience != "" &&
		slices.Contains([]session.MemoryStatus{session.Promoted, session.Rejected, session.Superseded}, m.Status)
}

// travelling returns a memory without what is this device's own: the wordings that nobody approved, and its files.
func travelling(m session.Memory) session.Memory {
	m.Offered, m.LoadedBy, m.Supersedes, m.Beside = nil, nil, union(m.Supersedes, nil), union(m.Beside, nil)
	m.Sources = slices.DeleteFunc(append([]session.Source{}, m.Sources...), func(s session.Source) bool { return s.File != "" })
	return m
}

// wordings returns one memory for each text among concurrent editions. The first keeps the id.
// Of two that say the same, one that took it out of use has the last word.
func wordings(editions []edition[session.Memory]) (merged []session.Memory) {
	// Each device that met a conflict has published the kept edit. Once one of those is changed, the others say nothing new.
	if changed := slices.DeleteFunc(slices.Clone(editions), isAsKept); len(changed) > 0 {
		editions = changed
	}
	for _, e := range heads(editions) {
		m := e.Value
		i := slices.IndexFunc(merged, func(other session.Memory) bool { return other.Text == m.Text && other.Project == m.Project })
		if i < 0 {
			merged = append(merged, m)
			continue
		}
		supersedes, beside := union(merged[i].Supersedes, m.Supersedes), union(merged[i].Beside, m.Beside)
		if merged[i].Status == session.Promoted && m.Status != session.Promoted {
			merged[i] = m
		}
		merged[i].Supersedes, merged[i].Beside = supersedes, beside
	}
	return merged
}

func (s *settling) publishMemories(ctx context.Context, ids []string) error {
	stored, storedErr := s.tx.Editions(ctx, store.MemoryRecord, ids, true)
	memories, err := s.tx.MemoriesNamed(ctx, ids)
	if err = errors.Join(storedErr, err); err != nil {
		return err
	}
	out := outgoing{}
	for _, own := range memories {
		editions, err := s.withEdit(ctx, own, decode(s, stored[own.ID], fitMemory))
		if err != nil {
			return err
		}
		spread(s, out, stored[own.ID], editions, memoryIsDue)
	}
	return s.send(ctx, store.MemoryRecord, out)
}

// withEdit adds an edition to a memory's if it has been changed here.
func (s *settling) withEdit(ctx context.Context, own session.Memory, editions []edition[session.Memory]) (_ []edition[session.Memory], err error) {
	m, known := travelling(own), wordings(editions)
	// A proposal stays here, even once it is rejected. So does a teammate's memory that came in an export.
	if m.Status == session.Proposed || len(known) == 0 && (m.Status != session.Promoted || m.Team && !s.onHub()) {
		return editions, nil
	}
	if len(known) > 0 {
		before := known[0]
		if before.Sources, before.Device, before.Team = m.Sources, m.Device, m.Team; same(before, m) {
			return editions, nil
		}
		if m.Device = known[0].Device; !before.Reviewed.Equal(m.Reviewed) {
			m.Device, own.Device, m.Team, own.Team = "", "", false, own.Team && s.onHub()
			err = s.tx.SaveMemory(ctx, own)
		}
	}
	if m.Device == "" {
		m.Device = s.Name
	}
	if !s.onHub() {
		return withSuccessor(editions, m.ID, m.Project, m), err
	}
	// It takes the place of what its author has sent, though that was only a proposal here.
	traces, tracesErr := s.tx.Traces(ctx, m.ID)
	var proposals []store.Entry
	for _, t := range traces {
		if t.Kind == store.ProposalRecord {
			proposals = append(proposals, t.Entry)
		}
	}
	m.Team = true
	return withSuccessor(editions, m.ID, m.Project, m, proposals...), errors.Join(err, tracesErr)
}

// memoryIsDue keeps a memory that is out of use from those who never had it. And a hub meets each conflict
// itself, so it is not sent the edit that was kept of one here: it would take that for this member's words.
func memoryIsDue(o outlet, e edition[session.Memory], known bool) bool {
	m := e.Value
	return o.admits(m.Project, m.Audience) && (known || m.Status == session.Promoted) && (o.side != store.ToHub || !isAsKept(e) || isChosen(m))
}

func (s *settling) applyMemories(ctx context.Context, _ store.Link, entries []store.Entry) error {
	ids := subjectsOf(entries)
	// Later links count already, or a wording that one of them replaces would be kept as a conflict.
	stored, storedErr := s.tx.Editions(ctx, store.MemoryRecord, ids, false)
	memories, memoriesErr := s.tx.MemoriesNamed(ctx, ids)
	graveyard, err := s.tx.Graveyard(ctx)
	if err = errors.Join(storedErr, memoriesErr, err); err != nil {
		return err
	}
	local := map[string]session.Memory{}
	for _, m := range memories {
		local[m.ID] = m
	}
	out := outgoing{}
	for _, id := range ids {
		editions := decode(s, stored[id], fitMemory)
		spread(s, out, stored[id], editions, memoryIsDue)
		merged := wordings(editions)
		if len(merged) == 0 {
			continue
		}
		m, own := merged[0], local[id]
		if m.Status == session.Promoted && (own.Status != m.Status || own.Text != m.Text) {
			*s.arrived = append(*s.arrived, id)
			// Its words were forgotten once, and a person has remembered them again.
			if graveyard.Secrets.Holds(m.Text) && !m.Team {
				_, err = s.tx.Revive(ctx, m.Text)
			}
		}
		if err = errors.Join(err, s.tx.SaveMemory(ctx, withOwn(m, own)), s.keepEdits(ctx, merged[1:]), s.retireReworded(ctx, editions)); err != nil {
			return err
		}
	}
	return errors.Join(s.send(ctx, store.MemoryRecord, out), s.tx.SetSent(ctx, store.MemoryRecord, ids))
}

// withOwn puts back what [travelling] has left out.
func withOwn(m, own session.Memory) session.Memory {
	if m.Offered = own.Offered; own.Text == m.Text {
		m.LoadedBy = own.LoadedBy
	}
	for _, source := range own.Sources {
		if !slices.ContainsFunc(m.Sources, func(s session.Source) bool { return s.Key == source.Key && s.File == source.File }) {
			m.Sources = append(m.Sources, source)
		}
	}
	return m
}
