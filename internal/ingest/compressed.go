package ingest

import (
	"context"

	"github.com/baton/baton/internal/digest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// addCompression puts what a model has made of a session into its outline.
func (f *folded) addCompression(ctx context.Context, r store.Reader, out *digest.Outline) error {
	c, err := r.Compression(ctx, f.Record)
	if err != nil || len(c.Readings) == 0 || len(out.Branches) == 0 {
		return err
	}
	// A line that is struck goes first, so that it does not displace one of the rules' and leave neither.
	for i, reading := range c.Readings {
		for j := range reading.Items {
			reading.Items[j].Generated = true
		}
		for _, w := range out.Branches {
			if c.Readings[i].Items, err = Unstruck(ctx, r, w, c.Readings[i].Items); err != nil {
				return err
			}
		}
	}
	f.digest.Compress(out, c)
	return nil
}

// Lines returns a session's turns on each of the branches that [View.Outline] has just given.
func (v *View) Lines(key session.Key) []digest.Line { return v.sessions[key].digest.Lines() }

// Close has a session closed when the ingester next outlines, whether or not it is still open.
func (in *Ingester) Close(ctx context.Context, key session.Key) error {
	in.presumedOver[key] = true
	return in.store.Update(ctx, func(tx *store.Tx) error { return tx.SetStage(ctx, key, store.Archived) })
}
