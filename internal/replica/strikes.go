package replica

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func fitStrike(k *session.Strike, from store.Edition) bool {
	k.Sessions = nil
	return memory.IsStrikeRef(k.ID) && k.ID == from.Subject && k.Project == from.Project && slices.Contains(lastWords(), k.Status)
}

// lastWords orders the statuses of concurrent strikes: a person's word is above an agent's, and a line stays out if in doubt.
func lastWords() []session.StrikeStatus {
	return []session.StrikeStatus{session.Struck, session.Restored, session.Hidden}
}

func strikeOf(editions []edition[session.Strike]) session.Strike {
	return slices.MinFunc(heads(editions), func(a, b edition[session.Strike]) int {
		return slices.Index(lastWords(), a.Value.Status) - slices.Index(lastWords(), b.Value.Status)
	}).Value
}

func (s *settling) publishStrikes(ctx context.Context, ids []string) error {
	stored, storedErr := s.tx.Editions(ctx, store.StrikeRecord, ids, true)
	strikes, err := s.tx.StrikesNamed(ctx, ids)
	if err = errors.Join(storedErr, err); err != nil {
		return err
	}
	out := outgoing{}
	for _, k := range strikes {
		k.Sessions = nil
		editions := decode(s, stored[k.ID], fitStrike)
		if len(editions) == 0 || !same(strikeOf(editions), k) {
			editions = withSuccessor(editions, k.ID, k.Project, k)
		}
		if err := s.spreadStrike(ctx, out, k, stored[k.ID], editions); err != nil {
			return err
		}
	}
	return s.send(ctx, store.StrikeRecord, out)
}

// spreadStrike sends a strike only where its line may have gone, since it quotes that.
func (s *settling) spreadStrike(ctx context.Context, out outgoing, k session.Strike, stored []store.Edition, editions []edition[session.Strike]) error {
	kind, subject := store.MemoryRecord, k.Line.ID
	if k.Line.From != nil {
		kind, subject = store.ReportRecord, store.SubjectOf(*k.Line.From)
	}
	holders, err := s.tx.Editions(ctx, kind, []string{subject}, true)
	spread(s, out, stored, editions, func(o outlet, _ edition[session.Strike], known bool) bool {
		travelled := slices.ContainsFunc(holders[subject], func(e store.Edition) bool { return o.has(e) && strings.Contains(e.Payload, k.Line.ID) })
		return o.admits(k.Project, k.Audience) && (known || travelled || k.Line.From != nil && o.sendsAll(subject, k.Project))
	})
	return err
}

func (s *settling) applyStrikes(ctx context.Context, _ store.Link, entries []store.Entry) error {
	ids := subjectsOf(entries)
	stored, err := s.tx.Editions(ctx, store.StrikeRecord, ids, true)
	out := outgoing{}
	for _, id := range ids {
		editions := decode(s, stored[id], fitStrike)
		if err != nil || len(editions) == 0 {
			continue
		}
		k := strikeOf(editions)
		own, ownErr := s.tx.StrikesNamed(ctx, []string{id})
		if len(own) > 0 {
			k.Sessions = own[0].Sessions
		}
		err = errors.Join(ownErr, memory.Enforce(ctx, s.tx, k), s.spreadStrike(ctx, out, k, stored[id], editions))
	}
	return errors.Join(err, s.send(ctx, store.StrikeRecord, out), s.tx.SetSent(ctx, store.StrikeRecord, ids))
}
