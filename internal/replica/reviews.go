package replica

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// review is a person's word on a snapshot that came from another device.
type review struct {
	Session session.Key `json:"session"`
	session.Review
}

func fitReview(v *review, from store.Edition) bool { return store.SubjectOf(v.Session) == from.Subject }

func (s *settling) publishReview(ctx context.Context, o outlet, record store.Record) error {
	subject := store.SubjectOf(record.Key)
	own, ownErr := s.tx.ReviewOf(ctx, record)
	stored, err := s.tx.Editions(ctx, store.ReviewRecord, []string{subject}, true)
	value, editions := review{record.Key, own}, decode(s, stored[subject], fitReview)
	if err = errors.Join(ownErr, err); err != nil || own.Reviewer == "" || len(editions) > 0 && same(editions[0].Value, value) || !o.admits(record.Project, record.Audience) {
		return err
	}
	next := withSuccessor(editions, subject, record.Project, value)[len(editions)]
	return s.send(ctx, store.ReviewRecord, outgoing{o.side: {record.Project: {next.from.Entry}}})
}

func (s *settling) applyReviews(ctx context.Context, _ store.Link, entries []store.Entry) error {
	stored, err := s.tx.Editions(ctx, store.ReviewRecord, subjectsOf(entries), true)
	for _, all := range stored {
		editions := decode(s, all, fitReview)
		if err != nil || len(editions) == 0 {
			continue
		}
		var record store.Record
		if record, err = store.OrZero(s.tx.Session(ctx, editions[0].Value.Session)); record.Row != 0 {
			err = errors.Join(s.tx.SaveReview(ctx, record, editions[0].Value.Review), s.tx.SetStage(ctx, record.Key, store.Archived))
		}
	}
	return err
}
