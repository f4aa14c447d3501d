package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// TakeReport stores a clean report that has arrived. Follow it with [Ingester.Outline].
func TakeReport(ctx context.Context, tx *store.Tx, report session.Report) error {
	s, err := store.OrZero(tx.Session(ctx, report.Session.Key))
	if err != nil {
		return err
	}
	// A session that has events here is described by those.
	if s.LastSeq == 0 {
		s.Session, s.Project, s.Audience = report.Session, report.Whole.Project, report.Whole.Audience
		if slices.ContainsFunc(report.Branches, func(w session.Work) bool { return w.Audience != s.Audience }) {
			s.Audience = session.Unknown
		}
		err = errors.Join(tx.SaveSession(ctx, &s), tx.SetDropped(ctx, s, s.Dropped || report.Dropped))
	}
	return errors.Join(err, tx.SaveReport(ctx, s, report))
}

// reported returns the outline that other devices have given of a session, unless its own transcript is here and as far on.
func (f *folded) reported(ctx context.Context, r store.Reader, own digest.Outline) (out digest.Outline, found bool, err error) {
	reports, err := r.Reports(ctx, f.Record)
	for _, report := range reports {
		if out.Branches = append(out.Branches, report.Branches...); !report.Whole.Ended.Before(out.Whole.Ended) {
			out.Whole, out.Story = report.Whole, report.Story
		}
	}
	order := own.Whole.Ended.Compare(out.Whole.Ended)
	if len(own.Branches) > 0 && cmp.Or(order, cmp.Compare(f.Transcript, "")) > 0 {
		teammates, tracesErr := f.markTeammates(ctx, r, &own)
		return own, teammates, errors.Join(err, tracesErr)
	}
	return out, len(out.Branches) > 0, err
}

// markTeammates keeps a transcript that a teammate has shared from passing for the user's own while no report tells of all of it.
func (f *folded) markTeammates(ctx context.Context, r store.Reader, out *digest.Outline) (bool, error) {
	if f.Transcript != "" || f.Row == 0 {
		return false, nil
	}
	traces, err := r.Traces(ctx, store.SubjectOf(f.Key))
	if len(traces) == 0 || traces[0].Member == "" || traces[0].Kind == store.ReviewRecord {
		return false, err
	}
	mark := func(w *session.Work) {
		w.Member = traces[0].Member
		w.MoveTo(session.MachineOf(w.Member))
	}
	mark(&out.Whole)
	for i := range out.Branches {
		mark(&out.Branches[i])
	}
	return true, nil
}
