package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// Expire takes the events of a session and its subagents out of the archive, and keeps the account of each as it stands.
// It returns those that it did: a damaged one is left for a repair.
func Expire(ctx context.Context, er *store.Eraser, family []store.Record) (expired []store.Record, err error) {
	// A parent's account draws on its subagents' digests, so all are written up first.
	outlines := make([]digest.Outline, len(family))
	for i, s := range family {
		if outlines[i], err = lastOutline(ctx, er.Reader, s); err != nil {
			return nil, store.Despite(err)
		}
	}
	for i, s := range family {
		out := outlines[i]
		if err = er.Expire(ctx, s); errors.Is(err, store.ErrDamaged) {
			continue
		} else if err == nil && len(out.Branches) > 0 {
			err = er.SaveRemnant(ctx, s, session.Remnant{Whole: out.Whole, Branches: out.Branches, Story: out.Story, Reasons: out.Reasons, Chunks: out.Chunks})
		}
		if err != nil {
			return nil, err
		}
		expired = append(expired, s)
	}
	return expired, nil
}

// lastOutline returns a session's outline with the snapshots that it has, which earlier rules may have written.
func lastOutline(ctx context.Context, r store.Reader, s store.Record) (digest.Outline, error) {
	view := Stored(r, store.Everywhere())
	out, _, err := view.Outline(ctx, s.Key)
	if err == nil && view.sessions[s.Key].outdated && s.Parent == "" && s.Stage != store.Archived {
		out.Branches, err = r.WorksOf(ctx, store.Everywhere(), s)
	}
	return out, err
}

// addRemnant puts back what a session had done when its events expired, but for the branches where it has worked since.
func (f *folded) addRemnant(ctx context.Context, r store.Reader, out *digest.Outline) error {
	old, err := r.Remnant(ctx, f.Record)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if len(out.Branches) == 0 {
		out.Whole, out.Reasons, out.Chunks = old.Whole, old.Reasons, old.Chunks
	}
	superseded := func(w session.Work) bool {
		return slices.ContainsFunc(out.Branches, func(own session.Work) bool {
			return own.Project == w.Project && own.Branch == w.Branch && own.Audience == w.Audience
		})
	}
	out.Branches, out.Story = append(slices.DeleteFunc(old.Branches, superseded), out.Branches...), append(old.Story, out.Story...)
	return err
}
