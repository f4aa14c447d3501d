package ingest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// reconcile reduces a whole part to what it changes in the store.
func reconcile(ctx context.Context, r store.Reader, s store.Record, part *agent.Part) error {
	if !part.Whole || s.Row == 0 {
		return nil
	}
	seqs, err := r.Seqs(ctx, s, part.Identities())
	if err != nil {
		return err
	}
	stored, err := archived(ctx, r, s)
	part.Reconcile(stored, seqs)
	return err
}

func archived(ctx context.Context, r store.Reader, s store.Record) (events []session.Event, err error) {
	err = r.Events(ctx, store.Everywhere(), s, 1, math.MaxInt, func(e session.Event) error {
		events = append(events, e)
		return nil
	})
	return events, store.Despite(err)
}

// revise does in memory what the worker will do with a part's retractions.
func (v *View) revise(ctx context.Context, f *folded, part *agent.Part) error {
	stored := f.Record
	stored.LastSeq -= len(v.unstored[f.Key])
	if err := reconcile(ctx, v.Reader, stored, part); err != nil || len(part.Retract) == 0 {
		return err
	}
	seqs, err := v.Seqs(ctx, stored, part.Retract)
	if err != nil {
		return err
	}
	before := len(v.retracted)
	for _, seq := range seqs {
		v.retracted[numbered{f.Key, seq}] = true
	}
	// The store still has these identities, and would take a revision for a repeat.
	const revised = "\x00revised"
	for i, e := range part.Events {
		if id := cmp.Or(e.Identity, e.ID); seqs[id] != 0 {
			part.Events[i].Identity = id + revised
		}
	}
	for _, e := range v.unstored[f.Key] {
		id := cmp.Or(e.Identity, e.ID)
		if slices.ContainsFunc(part.Retract, func(retracted string) bool { return id == retracted || id == retracted+revised }) {
			v.retracted[numbered{f.Key, e.Seq}] = true
			delete(v.peeked, identity{f.Agent, f.Source, id})
		}
	}
	if len(v.retracted) == before {
		return nil
	}
	events, err := archived(ctx, v.Reader, stored)
	f.digest = &digest.Digest{}
	for _, e := range v.standing(f.Key, append(events, v.unstored[f.Key]...)) {
		f.digest.Add(e)
	}
	if v.covers(f.Project) {
		v.markFresh(f.Record)
	}
	return err
}

// numbered names one event of a session.
type numbered struct {
	session.Key
	seq int
}

// standing takes out of a session's events those that the peek found retracted.
func (v *View) standing(key session.Key, events []session.Event) []session.Event {
	return slices.DeleteFunc(events, func(e session.Event) bool { return v.retracted[numbered{key, e.Seq}] })
}
