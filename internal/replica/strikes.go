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
	byProject := map[string][]store.Entry{}
	for _, k := range strikes {
		k.Sessions = nil
		editions := decode(s, stored[k.ID], fitStrike)
		travels, err := s.hasTravelled(ctx, k)
		if err != nil {
			return err
		}
		if len(editions) == 0 && travels || len(editions) > 0 && !same(strikeOf(editions), k) {
			byProject[k.Project] = append(byProject[k.Project], successor(k.ID, k, editions))
		}
	}
	return s.writeAll(ctx, store.StrikeRecord, byProject)
}

// hasTravelled reports whether other devices may have the line of a strike, which quotes it.
func (s *settling) hasTravelled(ctx context.Context, k session.Strike) (bool, error) {
	kind, subject := store.MemoryRecord, k.Line.ID
	if k.Line.From != nil {
		if kind, subject = store.ReportRecord, store.SubjectOf(*k.Line.From); s.sendsAll(subject, k.Project) {
			return true, nil
		}
	}
	editions, err := s.tx.Editions(ctx, kind, []string{subject}, true)
	return slices.ContainsFunc(editions[subject], func(e store.Edition) bool { return strings.Contains(e.Payload, k.Line.ID) }), err
}

func (s *settling) applyStrikes(ctx context.Context, _ store.Link, entries []store.Entry) error {
	ids := subjectsOf(entries)
	stored, err := s.tx.Editions(ctx, store.StrikeRecord, ids, true)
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
		err = errors.Join(ownErr, memory.Enforce(ctx, s.tx, k))
	}
	return errors.Join(err, s.tx.SetSent(ctx, store.StrikeRecord, ids))
}
