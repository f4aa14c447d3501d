package ingest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// sift takes out of a part what the user has forgotten. A writer stores the
// tombstones that it returns, since a later part may not show why they are due.
func (fo *folder) sift(ctx context.Context, r store.Reader, f *folded, part *agent.Part) (due []store.Tombstone, err error) {
	g, err := fo.graves(ctx, r)
	if err != nil {
		return nil, err
	}
	parent := session.Key{Agent: f.Agent, Source: f.Source, ID: cmp.Or(part.Session.Parent, f.Parent)}
	if g.Secrets.Holds(f.Source) || g.Secrets.Holds(f.ID) || g.Secrets.Holds(parent.ID) {
		f.sifted, part.Events = true, nil // with the secret hidden, it would be another session
		return nil, nil
	}
	part.Aliases = slices.DeleteFunc(part.Aliases, g.Secrets.Holds)
	for i := range part.Events {
		// The folder is needed as it is, until the event has been placed.
		e, dir := &part.Events[i], part.Events[i].Dir
		g.Secrets.Hide(e)
		e.Dir = dir
	}
	part.Events = g.WithoutContacts(part.Session.Chat, part.Events)
	if !g.HasIDs {
		return nil, nil
	}
	whole, ofParent, title := store.SessionTombstone(store.OfSession, f.Key), store.SessionTombstone(store.OfSession, parent), store.SessionTombstone(store.OfTitle, f.Key)
	namesOf := func(e session.Event) []store.Tombstone {
		names := []store.Tombstone{store.EventTombstone(f.Key, e)}
		if f.Source != "" {
			names = append(names, g.Copy(f.Key, e))
		}
		if part.Whole {
			names = append(names, g.Rewritten(f.Key, e)...)
		}
		return names
	}
	wanted := []store.Tombstone{whole, ofParent, title}
	for _, e := range part.Events {
		wanted = append(wanted, namesOf(e)...)
	}
	buried, err := r.Buried(ctx, wanted)
	if err != nil || len(buried) == 0 {
		return nil, err
	}
	f.sifted, part.Session.Title = true, ""
	if buried[whole] || buried[ofParent] {
		// A fork may copy these later turns too.
		later, _, err := r.Unseen(ctx, f.Key, part.Events)
		for _, e := range later {
			due = append(due, namesOf(e)...)
		}
		part.Events = nil
		return slices.DeleteFunc(append(due, whole), func(t store.Tombstone) bool { return buried[t] }), err
	}
	part.Events = slices.DeleteFunc(part.Events, func(e session.Event) bool {
		return slices.ContainsFunc(namesOf(e), func(t store.Tombstone) bool { return buried[t] })
	})
	return []store.Tombstone{title}, nil
}

// hide takes forgotten secrets out of an event that has its place.
func hide(g *store.Graveyard, e *session.Event) {
	if g.Secrets.Hide(e); g.Secrets.Holds(string(e.Audience)) {
		e.Audience = session.Unknown
	}
}

// saveTranscript records how far a file has been read, unless its very name is a forgotten secret.
func (in *Ingester) saveTranscript(ctx context.Context, tx *store.Tx, t store.Transcript) error {
	g, err := in.graves(ctx, tx.Reader)
	if err != nil || g.Secrets.Holds(t.Path) {
		return err
	}
	if g.Secrets != nil {
		t.Cursor = []byte(g.Secrets.Text(string(t.Cursor)))
	}
	return tx.SaveTranscript(ctx, t, time.Now())
}

// graves reads the tombstones once. They do not change under the worker's lock, nor within a view.
func (fo *folder) graves(ctx context.Context, r store.Reader) (g *store.Graveyard, err error) {
	if fo.graveyard == nil {
		fo.graveyard, err = r.Graveyard(ctx)
	}
	return fo.graveyard, err
}

// Has reports whether a transcript, read from its start, has a part that passes a test.
func (f File) Has(ctx context.Context, test func(*agent.Part) bool) (bool, error) {
	found := errors.New("found")
	err := (&unreadFile{File: f}).read(ctx, func(batch agent.Batch) error {
		if slices.ContainsFunc(batch.Parts, test) {
			return found
		}
		return nil
	})
	if errors.Is(err, found) {
		return true, nil
	}
	return false, err
}
