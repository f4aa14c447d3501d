package replica

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// excerpt is a run of a shared session's events in one project. Its record's rank is the number of the last.
type excerpt struct {
	Session session.Session `json:"session"`
	Events  []sharedEvent   `json:"events"`
}

// sharedEvent has the hash that the event is stored under, so that one tombstone finds it on every device.
type sharedEvent struct {
	session.Event
	Hash []byte `json:"hash"`
}

func (s *settling) publishTranscript(ctx context.Context, o outlet, record store.Record) error {
	subject := store.SubjectOf(record.Key)
	parent := store.SubjectOf(session.Key{Agent: record.Agent, Source: record.Source, ID: record.Parent})
	if !o.transcripts.Has(subject, parent, record.Project) {
		return nil
	}
	sent, sentErr := s.lastSent(ctx, o, subject)
	hashes, err := s.tx.TombstonesOf(ctx, record)
	if err = errors.Join(sentErr, err); err != nil {
		return err
	}
	// Events that were passed over would never be sent, so the session waits. A repair has it looked at again.
	if err := s.tx.Events(ctx, store.Everywhere(), record, sent+1, record.LastSeq, func(session.Event) error { return nil }); errors.Is(err, store.ErrDamaged) {
		s.Note("the transcript of session %s is not sent: %v", record.Ref(), err)
		return nil
	}
	run, size := excerpt{Session: record.Session}, 0
	if o.isTeam() {
		run.Session.Title = "" // it may tell of work in another project
	}
	flush := func() error {
		if len(run.Events) == 0 {
			return nil
		}
		last := run.Events[len(run.Events)-1]
		entry := entryOf(stream.Record[excerpt]{Subject: subject, Rank: int64(last.Seq), Value: run})
		run.Events, size = nil, 0
		return s.send(ctx, store.TranscriptRecord, outgoing{o.side: {last.Project: {entry}}})
	}
	err = s.tx.Events(ctx, store.Everywhere(), record, sent+1, record.LastSeq, func(e session.Event) (err error) {
		data, _ := json.Marshal(e) // our own types always encode
		switch {
		case !o.transcripts.Has(subject, parent, e.Project) || !o.admits(e.Project, e.Audience):
			return nil
		case len(data) > stream.LargestParcel/2 || o.isTeam() && len(data) > stream.LargestForHub/2:
			s.Note("event %s:%d is too large to share", record.Ref(), e.Seq)
			return nil
		case size > linkBytes/2 || size > 0 && run.Events[0].Project != e.Project:
			err = flush()
		}
		run.Events, size = append(run.Events, sharedEvent{e, []byte(hashes[e.Seq].Mark)}), size+len(data)
		return err
	})
	return errors.Join(err, flush())
}

// lastSent returns the number of the last of a session's events that is in a record for an outlet.
func (s *settling) lastSent(ctx context.Context, o outlet, subject string) (last int, err error) {
	traces, err := s.tx.Traces(ctx, subject)
	for _, t := range traces {
		if t.Live && t.Kind == store.TranscriptRecord && t.Side == o.side {
			last = max(last, int(t.Rank))
		}
	}
	return last, err
}

func fitExcerpt(x *excerpt, from store.Edition) bool {
	return x.Session.ID != "" && store.SubjectOf(x.Session.Key) == from.Subject && !slices.ContainsFunc(x.Events, func(e sharedEvent) bool {
		return e.Project != from.Project || len(e.Hash) == 0 || !e.IsWhole()
	})
}

func (s *settling) applyTranscripts(ctx context.Context, l store.Link, entries []store.Entry) error {
	policy, err := config.LoadPolicy(s.env)
	if err != nil {
		return err
	}
	in, err := ingest.New(s.Store, s.env, policy, "")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		for _, x := range decode(s, editionIn(l, entry), fitExcerpt) {
			var events []session.Event
			for _, e := range x.Value.Events {
				e.Identity = store.HashedIdentity(e.Hash)
				events = append(events, e.Event)
			}
			record, _, err := in.Restore(ctx, s.tx, store.Record{Session: x.Value.Session}, events)
			// No hook here will ever end it.
			if err == nil && record.Open && record.Transcript == "" {
				record.Open = false
				err = s.tx.SaveSession(ctx, &record)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
