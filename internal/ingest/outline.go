package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/cores"
	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// sessionsPerCommit keeps transactions short without paying for one per session.
const sessionsPerCommit = 128

// Outline brings the snapshots and index lines of all sessions with new events
// up to date, and gives an episode to those that are over. It returns the places
// whose snapshots have changed.
func (in *Ingester) Outline(ctx context.Context) ([]session.Place, error) {
	var places []session.Place
	// Outlining a subagent puts its parent back in the queue.
	for {
		due, err := in.store.SessionsAt(ctx, store.Archived)
		if err != nil || len(due) == 0 {
			return places, err
		}
		for chunk := range slices.Chunk(due, sessionsPerCommit) {
			if err := in.store.Update(ctx, func(tx *store.Tx) error {
				changed, err := in.outlineAll(ctx, tx, chunk)
				places = append(places, changed...)
				return err
			}); err != nil {
				return nil, err
			}
			if len(due) > sessionsPerCommit {
				in.store.CheckpointAside()
			}
		}
	}
}

// drafted is a session that the rules have written up.
type drafted struct {
	view    *View
	outline digest.Outline
	fixes   []session.Fix
	err     error
}

// outlineAll drafts on all cores, and finishes and saves in order: what one session says may strike a line of the next.
func (in *Ingester) outlineAll(ctx context.Context, tx *store.Tx, sessions []store.Record) (places []session.Place, err error) {
	latest := in.latest
	in.latest = nil // outlining changes a digest
	draft := func(s store.Record) (d drafted) {
		d.view = Stored(tx.Reader, store.Everywhere())
		if latest.isOf(s) {
			d.view.sessions[s.Key] = &folded{Record: s, digest: latest.digest}
		}
		if d.outline, d.err = d.view.draft(ctx, s.Key); d.err == nil {
			d.fixes = d.view.sessions[s.Key].digest.Fixes()
		}
		return d
	}
	for s, d := range cores.InOrder(sessions, draft) {
		changed, err := in.outline(ctx, tx, s, d)
		if err != nil {
			return nil, err
		}
		places = append(places, changed...)
	}
	return places, nil
}

// IsOver reports whether a session is to be closed.
func (in *Ingester) IsOver(s store.Record) bool { return !s.Open || in.presumedOver[s.Key] }

func (in *Ingester) outline(ctx context.Context, tx *store.Tx, s store.Record, d drafted) ([]session.Place, error) {
	if d.err != nil {
		return nil, d.err
	}
	out, spoken, err := d.view.finish(ctx, d.view.sessions[s.Key], d.outline)
	if err != nil {
		return nil, err
	}
	before, err := tx.WorksOf(ctx, store.Everywhere(), s)
	if err != nil {
		return nil, err
	}
	if !spoken {
		// It has snapshots if all that it said has been retracted.
		return placesOf(before), errors.Join(tx.SaveSnapshots(ctx, s, session.Work{}, nil), tx.SetStage(ctx, s.Key, store.Closed))
	}
	if s.Parent != "" {
		// A subagent's work counts as its parent's.
		out.Branches = nil
		if err := d.view.requeueParent(ctx, tx, s); err != nil {
			return nil, err
		}
	}
	if err := tx.SaveSnapshots(ctx, s, out.Whole, out.Branches); err != nil {
		return nil, err
	}
	if err := tx.SaveFixes(ctx, s, d.fixes); err != nil {
		return nil, err
	}
	changed := slices.Concat(before, out.Branches)
	if in.IsOver(s) {
		if err := tx.AppendEpisode(ctx, s, EpisodeOf(s, out)); err != nil {
			return nil, err
		}
	} else if len(before) > 0 {
		// A turn pays for no prompt or branch that is long past. The close sees to them all again.
		out.Typed = out.Typed[max(0, len(out.Typed)-recentPrompts):]
		changed = slices.DeleteFunc(changed, func(w session.Work) bool {
			same := func(other session.Work) bool { return readsAlike(w, other) }
			return w.Ended.Before(before[0].Ended) && slices.ContainsFunc(before, same) && slices.ContainsFunc(out.Branches, same)
		})
	}
	if err = tx.SetStage(ctx, s.Key, store.Outlined); err == nil && in.Outlined != nil {
		err = in.Outlined(tx, s, out)
	}
	return placesOf(changed), err
}

const recentPrompts = 32

func readsAlike(a, b session.Work) bool {
	return a.Place == b.Place && a.Ended.Equal(b.Ended) && a.Provenance == b.Provenance &&
		slices.EqualFunc(a.Items, b.Items, func(x, y session.Item) bool { return x.ID == y.ID })
}

func placesOf(works []session.Work) []session.Place {
	var places []session.Place
	for _, w := range works {
		places = append(places, w.Place)
	}
	return places
}

// requeueParent has a subagent's parent outlined again. Only one level is
// followed, so that transcripts that name each other as parents cannot loop.
func (v *View) requeueParent(ctx context.Context, tx *store.Tx, s store.Record) error {
	parent, err := store.OrZero(v.Session(ctx, session.Key{Agent: s.Agent, Source: s.Source, ID: s.Parent}))
	if err != nil || parent.Row == 0 || parent.Parent != "" {
		return err
	}
	return tx.SetStage(ctx, parent.Key, store.Archived)
}

// EpisodeOf returns the episode that a session has as it now stands.
func EpisodeOf(s store.Record, out digest.Outline) session.Episode {
	episode := session.Episode{
		Compressor: digest.Version, LastSeq: s.LastSeq, Chunks: []session.Chunk{{From: 1, To: s.LastSeq}},
		Items: slices.Concat(out.Whole.Items, out.Reasons, out.Story),
	}
	if out.Whole.Compressor != "" {
		episode.Compressor, episode.Chunks = out.Whole.Compressor, out.Chunks
	}
	return episode
}
