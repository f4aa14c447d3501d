package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Originals are a session's events as its transcript now has them, less what is forgotten.
type Originals struct {
	record store.Record
	events []session.Event
	// places finds an event by its identity.
	places     map[string]int
	identified int
}

// OriginalsOf reads a session's transcript from its start. One that is gone or cannot be read has no events, or fewer.
func (in *Ingester) OriginalsOf(ctx context.Context, r store.Reader, s store.Record) (*Originals, error) {
	o := &Originals{record: s, places: map[string]int{}}
	reader, _ := recognise(s.Transcript)
	if reader == nil {
		return o, nil
	}
	var failure error
	var last session.Place
	_ = (&unreadFile{File: File{Reader: reader, Path: s.Transcript}}).read(ctx, func(batch agent.Batch) error {
		for _, part := range batch.Parts {
			if part.Session.Key != s.Key {
				continue
			}
			if _, failure = in.sift(ctx, r, &folded{Record: s}, part); failure != nil {
				return failure
			}
			for _, e := range part.Events {
				e.Dir = in.env.Expand(e.Dir)
				if e.Place, _ = in.places.of(e, last, part.Remote); s.Conversation != "" {
					e.Place = inChat(e, last, s.Session)
				}
				last, e.Identity = e.Place, store.StoredIdentity(s.Key, e)
				hide(in.graveyard, &e)
				o.places[e.Identity], o.events = len(o.events), append(o.events, e)
			}
		}
		return nil
	})
	return o, cmp.Or(failure, ctx.Err())
}

// Recovery says what became of the events of a damaged stretch.
type Recovery struct {
	// Reread counts those that were taken from the transcript.
	Reread int
	// Lost has the numbers of those that it lacks, and Unknown of those of which nothing at all is left.
	Lost, Unknown []int
	// Observed counts what hooks had seen, which no transcript has.
	Observed int
}

// Recover writes a damaged stretch anew: from its block if that can be read, and else from the transcript.
// Only an event that still has its row is taken from there, so nothing comes back that was forgotten, kept out or expired.
func (o *Originals) Recover(ctx context.Context, tx *store.Tx, st store.Stretch) (rec Recovery, err error) {
	var events []session.Event
	for seq := st.From; seq <= st.To; seq++ {
		e := session.Event{Seq: seq}
		row, listed := st.Rows[seq]
		at, found := o.places[row.Identity]
		switch {
		case listed && row.Identity == "":
		case st.Events != nil && st.Events[seq-st.From].Kind != "":
			if e = st.Events[seq-st.From]; !listed {
				e, err = o.identify(ctx, tx.Reader, e)
			}
		case !listed && st.Events == nil:
			rec.Unknown = append(rec.Unknown, seq)
		case !listed:
		case row.Kind == session.Observed:
			rec.Observed++
		case row.IsStub():
			e = row
		case found:
			e, rec.Reread = o.events[at], rec.Reread+1
			e.Seq, e.Project, e.Audience, e.Branch = seq, row.Project, row.Audience, row.Branch
			if e.Time.IsZero() {
				e.Time = row.Time
			}
		default:
			e, rec.Lost = row.Stub(session.Lost), append(rec.Lost, seq)
		}
		if events = append(events, e); err != nil {
			return rec, err
		}
	}
	return rec, tx.ReplaceEvents(ctx, o.record, events)
}

// identify finds the identity of an event that has lost its row. One that a later event has taken over was retracted.
func (o *Originals) identify(ctx context.Context, r store.Reader, e session.Event) (session.Event, error) {
	// Ids may repeat, so the search goes on from the last that it found.
	if i := slices.IndexFunc(o.events[o.identified:], func(other session.Event) bool { return other.ID == e.ID && other.Kind == e.Kind }); i >= 0 {
		e.Identity, o.identified = o.events[o.identified+i].Identity, o.identified+i+1
	} else if e.IsStub() {
		e.Identity = session.Hash(o.record.ID, e.Time.String(), strconv.Itoa(e.Seq))
	}
	unseen, _, err := r.Unseen(ctx, o.record.Key, []session.Event{e})
	if len(unseen) == 0 {
		return session.Event{Seq: e.Seq}, err
	}
	return e, err
}

// Refold makes a session's digest again from the archive, and has the session outlined again.
func Refold(ctx context.Context, tx *store.Tx, s store.Record) error {
	d, err := refold(ctx, tx.Reader, s)
	return errors.Join(err, tx.SaveDigest(ctx, s, digest.Version, d), tx.SetStage(ctx, s.Key, store.Archived))
}

// Known returns the transcripts that the store has read, and whose reader this baton has.
func Known(ctx context.Context, r store.Reader) (files []File, err error) {
	read, err := r.TranscriptsRead(ctx)
	readers := all.Readers()
	for _, t := range read {
		if i := slices.IndexFunc(readers, func(reader agent.Reader) bool { return reader.Name() == t.Agent }); i >= 0 {
			files = append(files, File{Reader: readers[i], Path: t.Path})
		}
	}
	return files, err
}
