package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// ProposeFrom is [Propose] for what an agent offers in the middle of a session, whose key may be empty.
func ProposeFrom(ctx context.Context, tx *store.Tx, key session.Key, m session.Memory, now time.Time) (_ Outcome, err error) {
	if m.Sources, err = trace(ctx, tx.Reader, key, m.Text); err != nil {
		return Outcome{}, err
	}
	return Propose(ctx, tx, m, now)
}

// trace finds where in a session an agent got what it offers: in a person's words
// if they can be, else in a tool's output, and else in the request that it was answering.
func trace(ctx context.Context, r store.Reader, key session.Key, text string) ([]session.Source, error) {
	const lookBack, enough = 300, 0.5
	if key.ID == "" {
		return nil, nil
	}
	s, err := store.OrZero(r.Session(ctx, key))
	if err != nil || s.Row == 0 {
		return []session.Source{{Key: key}}, err
	}
	terms := prose.TermsOf(text)
	var request string
	best, shares := map[session.Kind]string{}, map[session.Kind]float64{session.Prompt: enough, session.Result: enough}
	err = r.Events(ctx, store.Everywhere(), s, max(1, s.LastSeq-lookBack), s.LastSeq, func(e session.Event) error {
		if e.Kind == session.Prompt {
			request = e.ID
		} else if e.Kind != session.Result {
			return nil
		}
		if _, share := closest(e.Text, terms); share >= shares[e.Kind] {
			best[e.Kind], shares[e.Kind] = e.ID, share
		}
		return nil
	})
	source := session.Source{Key: key}
	if best[session.Prompt] != "" || best[session.Result] == "" {
		source.Events = append(source.Events, cmp.Or(best[session.Prompt], request))
	}
	// Output that fits better than the person's words is shown beside them.
	if best[session.Result] != "" && (best[session.Prompt] == "" || shares[session.Result] > shares[session.Prompt]) {
		source.Events = append(source.Events, best[session.Result])
	}
	source.Events = slices.DeleteFunc(source.Events, func(id string) bool { return id == "" })
	return []session.Source{source}, store.Despite(err) // a proposal can do with less evidence
}
