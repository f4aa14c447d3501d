package handoff

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// withEpisodes names the episodes of the sessions that a handoff tells of. A start hook has no use for them.
func withEpisodes(ctx context.Context, r store.Reader, h Handoff) (Handoff, error) {
	var keys []session.Key
	if h.Episodes = []session.EpisodeRef{}; h.Lead != nil {
		keys = append(keys, h.Lead.Key)
		for _, item := range h.Lead.Items {
			if item.From != nil {
				keys = append(keys, *item.From)
			}
		}
	}
	for _, key := range append(keys, h.Others...) {
		if slices.ContainsFunc(h.Episodes, func(e session.EpisodeRef) bool { return e.Key == key }) {
			continue
		}
		ref := session.EpisodeRef{Key: key, Ref: key.Ref()}
		s, err := store.OrZero(r.Session(ctx, key))
		if err == nil {
			ref.Number, err = r.EpisodeNumber(ctx, s)
		}
		if err != nil {
			return h, err
		}
		episode, err := store.OrZero(r.Episode(ctx, ref.Number))
		if err != nil {
			return h, err
		}
		ref.Compressor = episode.Compressor
		h.Episodes = append(h.Episodes, ref)
	}
	return h, nil
}
