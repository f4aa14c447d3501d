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
		return own, false, err
	}
	return out, len(out.Branches) > 0, err
}
