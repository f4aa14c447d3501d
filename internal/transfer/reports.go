package transfer

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// restoreReports restores what other devices have said of a session, unless the store has word of its own or has forgotten that.
func restoreReports(ctx context.Context, tx *store.Tx, s store.Record, lines []line) (store.Record, error) {
	for _, l := range lines {
		if l.Report == nil || l.Report.Session.Key != l.Key || s.Device != "" {
			continue
		}
		sieve, sieveErr := tx.Sieve(ctx)
		graveyard, err := tx.Graveyard(ctx)
		if err = errors.Join(sieveErr, err); err != nil {
			return s, err
		}
		text, _ := json.Marshal(l.Report) // our own types always encode
		if graveyard.Covers(session.Event{Place: l.Report.Whole.Place, Time: l.Report.Whole.Began}) ||
			sieve.Catches(store.ReportRecord, store.Entry{Sum: l.Report.Record, Subject: store.SubjectOf(l.Key), Payload: string(text)}) {
			continue
		}
		if err := ingest.TakeReport(ctx, tx, *l.Report); err != nil {
			return s, err
		}
		if s, err = tx.Session(ctx, l.Key); err != nil {
			return s, err
		}
	}
	return s, nil
}
