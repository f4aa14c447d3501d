package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// IsExport reports whether a file is one that [Export] wrote.
func IsExport(path string) bool {
	probe, _ := jsonl.Probe(path, func(record gjson.Result) bool {
		switch kind := record.Get("type").Str; kind {
		case "about", "checkout", "memory", "strike", "memo", "forgotten", "member":
			return record.Get(kind).IsObject() && record.Get("agent").Exists()
		}
		return false
	})
	return probe.Recognised // one that cannot be read is reported as a transcript
}

// linesPerCommit keeps transactions short. A session is never split, so that it is there whole or not at all.
const linesPerCommit = 4000

// importer holds the lines that are yet to be committed.
type importer struct {
	store *store.Store
	in    *ingest.Ingester
	// pristine is set if nothing has been forgotten in the store. Otherwise an episode or a
	// snapshot might reword what has been, and they are made anew from the events that get in.
	pristine bool
	// groups has the lines of each session, and each other line by itself.
	groups [][]line
	lines  int
}

// Import adds an export to a store, whose worker's lock the caller holds. It never takes
// anything out, and adds nothing twice. Follow it with [ingest.Ingester.Outline].
// A damaged line is passed over and named in the error, and the rest is stored.
func Import(ctx context.Context, s *store.Store, in *ingest.Ingester, path string) error {
	hasForgotten, err := s.HasTombstones(ctx)
	if err != nil {
		return err
	}
	im := &importer{store: s, in: in, pristine: !hasForgotten}
	var damaged []int
	err = jsonl.EachLine(path, func(number int, text string) error {
		var l line
		if json.Unmarshal([]byte(text), &l) == nil && l.isWhole() {
			return im.add(ctx, l)
		} else if text != "" {
			damaged = append(damaged, number)
		}
		return nil
	})
	if err == nil {
		err = im.commit(ctx)
	}
	if err == nil && len(damaged) > 0 {
		err = fmt.Errorf("line %d is damaged, or from a newer baton; %d such in all were left out", damaged[0], len(damaged))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (l line) isWhole() bool {
	if e := l.Event; e != nil {
		return l.ID != "" && e.IsWhole()
	}
	ofSession := l.About != nil || l.Episode != nil || l.Work != nil || l.Snapshot != nil || l.Compression != nil || l.Review != nil || l.Report != nil || l.Remnant != nil || l.Injection != nil
	return ofSession && l.ID != "" || l.Forgotten != nil || l.Checkout != nil || l.Memory != nil || l.Strike != nil || l.Memo != nil || l.Member != nil
}

func (im *importer) add(ctx context.Context, l line) error {
	ingest.CleanAll(&l)
	if last := len(im.groups) - 1; last >= 0 && l.ID != "" && l.Key == im.groups[last][0].Key {
		im.groups[last], im.lines = append(im.groups[last], l), im.lines+1
		return nil
	}
	if im.lines >= linesPerCommit {
		if err := im.commit(ctx); err != nil {
			return err
		}
	}
	im.groups, im.lines = append(im.groups, []line{l}), im.lines+1
	return nil
}

func (im *importer) commit(ctx context.Context) error {
	groups := im.groups
	im.groups, im.lines = nil, 0
	return im.store.Update(ctx, func(tx *store.Tx) (err error) {
		for _, group := range groups {
			if group[0].ID != "" {
				err = im.session(ctx, tx, group)
			} else {
				err = im.other(ctx, tx, group[0])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (im *importer) session(ctx context.Context, tx *store.Tx, lines []line) error {
	record, extra := store.Record{Session: session.Session{Key: lines[0].Key}}, &filed{}
	if about := lines[0]; about.About != nil && about.Filed != nil {
		extra = about.Filed
	}
	if lines[0].About != nil {
		record.Session, record.Transcript, record.LastSeq = *lines[0].About, extra.Transcript, extra.Length
		record.Key = lines[0].Key
	}
	var events []session.Event
	for _, l := range lines {
		if l.Event != nil {
			l.Event.Identity = store.HashedIdentity(l.Identity)
			events = append(events, *l.Event)
		}
	}
	record, whole, err := im.in.Restore(ctx, tx, record, events)
	if err == nil {
		record, err = restoreReports(ctx, tx, record, lines)
	}
	if err != nil || record.Row == 0 {
		return err
	}
	err = errors.Join(tx.SaveAliases(ctx, record, extra.Aliases), tx.SetDropped(ctx, record, record.Dropped || extra.Dropped))
	if err != nil || !whole || !im.pristine {
		return err
	}
	return history(ctx, tx, record, lines)
}

// history restores what has been written of a session, which its events alone would not give again.
func history(ctx context.Context, tx *store.Tx, s store.Record, lines []line) (err error) {
	renumbered := map[int64]int64{}
	for _, l := range lines {
		switch {
		case err != nil:
		case l.Episode != nil:
			renumbered[l.Number], err = tx.RestoreEpisode(ctx, s, *l.Episode, l.Number)
		case l.Snapshot != nil:
			l.Snapshot.Episode = renumbered[l.Snapshot.Episode]
			err = tx.AppendLog(ctx, s, *l.Snapshot)
		case l.Compression != nil:
			err = tx.SaveCompression(ctx, s, *l.Compression)
		case l.Injection != nil:
			err = tx.SaveInjection(ctx, s, *l.Injection)
		case l.Remnant != nil:
			err = tx.SaveRemnant(ctx, s, *l.Remnant)
		case l.Review != nil:
			err = tx.SaveReview(ctx, s, *l.Review)
		}
	}
	return err
}

// other restores a line that is no session's. What the store has under the same id stays as it is.
func (im *importer) other(ctx context.Context, tx *store.Tx, l line) error {
	switch {
	case l.Forgotten != nil:
		return tx.RestoreForgetting(ctx, *l.Forgotten)
	case l.Checkout != nil:
		return im.unlessForgotten(ctx, tx, l.Checkout.Name, func() error { return tx.SaveCheckout(ctx, l.Checkout.ID, l.Checkout.Project, l.Checkout.Name) })
	case l.Memory != nil:
		return im.unlessForgotten(ctx, tx, l.Memory.Text, func() error { return im.in.RestoreMemory(ctx, tx, *l.Memory) })
	case l.Strike != nil:
		return im.unlessForgotten(ctx, tx, l.Strike.Words(), func() error { return tx.RestoreStrike(ctx, *l.Strike) })
	case l.Memo != nil:
		if g, err := tx.Graveyard(ctx); err != nil || g.Covers(session.Event{Time: l.Memo.Time, Place: session.Place{Project: l.Memo.Project}}) {
			return err
		}
		return im.unlessForgotten(ctx, tx, l.Memo.Subject+"\n"+l.Memo.Body, func() error { return tx.AddMemo(ctx, *l.Memo) })
	}
	return nil
}

func (im *importer) unlessForgotten(ctx context.Context, tx *store.Tx, text string, save func() error) error {
	if !im.pristine {
		if forgotten, err := tx.Forgotten(ctx, text); err != nil || forgotten {
			return err
		}
	}
	return save()
}
