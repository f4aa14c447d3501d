package replica

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// theHub stands for a member where something was written on the hub itself. No member's name has a space.
const theHub = "the hub"

// ownerOf returns the member whose session it is, or "" if it is this store's own, or a paired device's.
// It is false if nothing is known of the session.
func (s *settling) ownerOf(ctx context.Context, key session.Key) (member string, known bool, err error) {
	record, err := store.OrZero(s.tx.Session(ctx, key))
	if err != nil || record.Transcript != "" {
		return "", true, err
	}
	traces, err := s.tx.Traces(ctx, store.SubjectOf(key))
	traces = slices.DeleteFunc(traces, func(t store.Trace) bool { return t.Kind == store.ReviewRecord })
	switch {
	case err != nil || slices.ContainsFunc(traces, func(t store.Trace) bool { return t.Member == "" }):
		return "", true, err
	case len(traces) > 0:
		return traces[0].Member, true, nil
	case record.Row == 0:
		return "", false, nil
	}
	// An export has a session's reports, but not the records that they came in.
	reports, err := s.tx.Reports(ctx, record)
	if len(reports) > 0 {
		member = reports[0].Whole.Member
	}
	return member, true, err
}

// mayWrite reports whether a member's word on a session counts: it must be their own or new,
// and so must its parent, whose work a subagent's is counted as.
func (s *settling) mayWrite(ctx context.Context, member string, about session.Session) (bool, error) {
	keys := []session.Key{about.Key}
	if about.Parent != "" {
		keys = append(keys, session.Key{Agent: about.Agent, Source: about.Source, ID: about.Parent})
	}
	for _, key := range keys {
		if owner, known, err := s.ownerOf(ctx, key); err != nil || known && owner != member {
			return false, err
		}
	}
	return true, nil
}

// isFiledElsewhere reports whether the store has a memory or a strike with some id in another project.
func (s *settling) isFiledElsewhere(ctx context.Context, kind store.RecordKind, id, project string) (bool, error) {
	if kind == store.MemoryRecord {
		memories, err := s.tx.MemoriesNamed(ctx, []string{id})
		return len(memories) > 0 && memories[0].Project != project, err
	}
	strikes, err := s.tx.StrikesNamed(ctx, []string{id})
	return len(strikes) > 0 && strikes[0].Project != project, err
}

// isShared reports whether a session has been to or from a hub in a project.
func (s *settling) isShared(ctx context.Context, subject, project string) (bool, error) {
	traces, err := s.tx.Traces(ctx, subject)
	return slices.ContainsFunc(traces, func(t store.Trace) bool {
		return t.Side != store.AmongDevices && t.Project == project && t.Kind == store.ReportRecord
	}), err
}
