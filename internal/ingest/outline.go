package ingest

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// sessionsPerCommit keeps transactions short without paying for one per session.
const sessionsPerCommit = 32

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
			err := in.store.Update(ctx, func(tx *store.Tx) error {
				views, err := in.outlineAll(ctx, tx.Reader, chunk)
				if err != nil {
					return err
				}
				for i, s := range chunk {
					changed, err := in.outline(ctx, tx, views[i], s)
					if err != nil {
						return err
					}
					places = append(places, changed...)
				}
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		if len(due) > sessionsPerCommit {
			in.store.CheckpointAside()
		}
	}
}

// outlineAll writes up sessions on all cores, and returns for each a view that remembers the result.
func (in *Ingester) outlineAll(ctx context.Context, r store.Reader, sessions []store.Record) ([]*View, error) {
	views := make([]*View, len(sessions))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range sessions {
		views[i] = Stored(r, store.Everywhere())
		if in.latest != nil && in.latest.Key == s.Key {
			f, err := in.load(ctx, r, s.Key)
			if err != nil {
				return nil, errors.Join(err, group.Wait())
			}
			views[i].sessions[s.Key] = f
		}
		group.Go(func() error {
			_, _, err := views[i].Outline(ctx, s.Key)
			return err
		})
	}
	return views, group.Wait()
}

// IsOver reports whether a session is to be closed.
func (in *Ingester) IsOver(s store.Record) bool { return !s.Open || in.presumedOver[s.Key] }

func (in *Ingester) outline(ctx context.Context, tx *store.Tx, view *View, s store.Record) ([]session.Place, error) {
	out, spoken, err := view.Outline(ctx, s.Key)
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
		if err := view.requeueParent(ctx, tx, s); err != nil {
			return nil, err
		}
	}
	if err := tx.SaveSnapshots(ctx, s, out.Whole, out.Branches); err != nil {
		return nil, err
	}
	if err := tx.SaveFixes(ctx, s, view.sessions[s.Key].digest.Fixes()); err != nil {
		return nil, err
	}
	if in.IsOver(s) {
		if err := tx.AppendEpisode(ctx, s, EpisodeOf(s, out)); err != nil {
			return nil, err
		}
	}
	if err = tx.SetStage(ctx, s.Key, store.Outlined); err == nil && in.Outlined != nil {
		err = in.Outlined(tx, s, out)
	}
	return placesOf(slices.Concat(before, out.Branches)), err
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
