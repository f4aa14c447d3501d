package replica

import (
	"context"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// A member's device believes its hub only about what is the team's.

// takeFromHub stores those of a project's records that are new here and bear only on what is the team's. [Replica.Settle] applies them.
func (s *settling) takeFromHub(ctx context.Context, project string, items []stream.Item) (taken int, err error) {
	if len(items) == 0 {
		return 0, nil
	}
	sieve, err := s.tx.Sieve(ctx)
	for _, item := range items {
		e, welcome := editionOf(item, store.FromHub, project), false
		if err == nil && item.Member != "" && !sieve.Catches(e.Kind, e.Entry) {
			welcome, err = s.welcomes(ctx, e, item.Member)
		}
		if welcome && err == nil {
			_, err = s.tx.AddTeamLink(ctx, store.FromHub, store.Link{Kind: e.Kind, Project: project, Head: item.Member}, []store.Entry{e.Entry}, false)
			taken++
		}
	}
	return taken, err
}

// welcomes keeps out the echo of this device's own records, and whatever would touch something that it has not shared.
func (s *settling) welcomes(ctx context.Context, e store.Edition, member string) (bool, error) {
	traces, err := s.tx.Traces(ctx, e.Subject)
	if err != nil || e.Kind != store.ReportRecord && slices.ContainsFunc(traces, func(t store.Trace) bool { return t.Sum == e.Sum && t.Side != store.AmongDevices }) {
		return false, err
	}
	switch e.Kind {
	case store.RetractionRecord:
		return true, nil
	case store.MemoryRecord, store.StrikeRecord:
		elsewhere, err := s.isFiledElsewhere(ctx, e.Kind, e.Subject, e.Project)
		return !elsewhere && gjson.Get(e.Payload, "value.audience").Str == string(session.OwnerOnly), err
	case store.ReviewRecord:
		// What counts as reviewed is sent, so a session that was kept here must not come to count so.
		record, _ := parse[review](e.Entry) // if it is malformed, it is refused when it is applied
		_, known, knownErr := s.ownerOf(ctx, record.Value.Session)
		shared, err := s.isShared(ctx, e.Subject, e.Project)
		return shared || !known, errors.Join(knownErr, err)
	case store.ReportRecord, store.TranscriptRecord:
		record, _ := parse[struct {
			Session session.Session `json:"session"`
		}](e.Entry) // if it is malformed, it is refused when it is applied
		if may, err := s.mayWrite(ctx, member, record.Value.Session); err != nil || !may || e.Kind == store.TranscriptRecord {
			return may, err
		}
		return s.replacesReport(ctx, e)
	}
	return false, nil
}

// replacesReport makes room for a report unless it is here already. The hub's last word counts, whatever its rank.
func (s *settling) replacesReport(ctx context.Context, e store.Edition) (bool, error) {
	stored, err := s.tx.Editions(ctx, store.ReportRecord, []string{e.Subject}, false)
	for _, old := range filedUnder(stored[e.Subject], store.FromHub, e.Project) {
		if old.Payload == e.Payload {
			return false, err
		}
		err = errors.Join(err, s.tx.Outdate(ctx, old.Entry))
	}
	return true, err
}
