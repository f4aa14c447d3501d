package handoff

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Retelling says which sessions an erasure has changed or removed. Their words are also
// in the log entries that carried them on, and in the index lines of those that took them up.
type Retelling struct {
	Sessions map[session.Key]bool
	// Scope holds their projects, and Since is when the first of them began.
	Scope store.Scope
	Since time.Time
}

// Do writes those entries and lines anew, from the snapshots as they now are.
func (rt Retelling) Do(ctx context.Context, tx *store.Tx) error {
	var changed []store.Record
	var refs []string
	for key := range rt.Sessions {
		s, err := store.OrZero(tx.Session(ctx, key))
		if err != nil {
			return err
		}
		if refs = append(refs, short(key.Ref())); s.Row != 0 {
			changed = append(changed, s)
		}
	}
	relayed, err := tx.Relayed(ctx, rt.Scope, rt.Since, refs)
	if err != nil {
		return err
	}
	for _, s := range relayed {
		out, _, err := ingest.Stored(tx.Reader, store.Everywhere()).Outline(ctx, s.Key)
		if err == nil {
			err = tx.SaveIndexLine(ctx, s, out.Whole)
		}
		if err != nil {
			return err
		}
	}
	for _, s := range slices.Concat(relayed, changed) {
		if err := Reindex(ctx, tx, s); err != nil {
			return err
		}
	}
	if err := rt.relog(ctx, tx); err != nil {
		return err
	}
	// What is left of a session may count as work on another branch.
	for _, s := range changed {
		if s.Stage == store.Closed {
			err = errors.Join(err, Close(ctx, tx, s))
		}
	}
	return err
}

func (rt Retelling) relog(ctx context.Context, tx *store.Tx) error {
	entries, err := tx.LogSince(ctx, rt.Scope, rt.Since)
	if err != nil {
		return err
	}
	pasts := map[session.Key]*ingest.Past{}
	for _, entry := range entries {
		carried := slices.ContainsFunc(entry.Items, func(item session.Item) bool { return item.From != nil && rt.Sessions[*item.From] })
		if !carried && !entry.Continues && !rt.Sessions[entry.Key] {
			continue
		}
		s, err := tx.Session(ctx, entry.Key)
		if err != nil {
			return err
		}
		works, err := tx.WorksOf(ctx, store.Everywhere(), s)
		if err != nil {
			return err
		}
		w, found := workOf(entry, works)
		if tookUp := entry.Continues && w.Objective != entry.Objective; !tookUp && !rt.Sessions[s.Key] {
			if !carried {
				continue
			}
			w, found = entry.Work, true
			w.Items = slices.DeleteFunc(w.Items, func(item session.Item) bool { return item.From != nil })
		} else if !found || !w.Ended.Equal(entry.Ended) {
			if pasts[s.Key] == nil {
				pasts[s.Key] = ingest.PastOf(tx.Reader, s)
			}
			episode, err := store.OrZero(tx.Episode(ctx, entry.Episode))
			if err != nil {
				return err
			}
			out, err := pasts[s.Key].At(ctx, episode.LastSeq)
			if err != nil {
				return err
			}
			w, found = workOf(entry, out.Branches)
		}
		if err := tx.Unlog(ctx, entry); err != nil {
			return err
		}
		if w.Open = entry.Open; found && w.Weight != session.Trivial {
			if err := logAgain(ctx, tx, s, w, entry.Episode); err != nil {
				return err
			}
		}
	}
	return nil
}

// workOf returns the work that is of the same place as an entry.
func workOf(entry store.Logged, works []session.Work) (session.Work, bool) {
	for _, w := range works {
		if w.Project == entry.Project && w.Branch == entry.Branch && w.Audience == entry.Audience {
			return w, true
		}
	}
	return session.Work{}, false
}

// logAgain logs a work that may be older than its session's stored snapshot.
func logAgain(ctx context.Context, tx *store.Tx, s store.Record, w session.Work, episode int64) error {
	if w.InChat() {
		return tx.AppendLog(ctx, s, chatEntry(w, episode))
	}
	d, err := deskAt(ctx, tx.Reader, w.Place)
	if err != nil {
		return err
	}
	stored, err := d.works(ctx, w.Branch, w.Ended, branchWorks)
	if err != nil {
		return err
	}
	earlier := relay(slices.Insert(slices.DeleteFunc(stored, func(other session.Work) bool { return other.Key == w.Key }), 0, w))
	return tx.AppendLog(ctx, s, d.logEntry(earlier[0], earlier, episode))
}
