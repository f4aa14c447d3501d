package search

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/baton/baton/internal/embed"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

const (
	// passageBytes fits the 512 tokens that small models take.
	passageBytes = 1200
	// mostPassages is how many are made of one long message.
	mostPassages = 8
	// passagesPerRequest and eventsPerStep bound what one interruption loses.
	passagesPerRequest = 32
	eventsPerStep      = 200
	requestPatience    = 2 * time.Minute
)

// Backfill embeds the messages that a model has not yet, the newest session
// first. Each step is committed, so it can be stopped at any time and resumes.
func Backfill(ctx context.Context, s *store.Store, model *embed.Model, progress func(done, total int64)) error {
	for {
		// After an erasure, the backlog may name sessions and events that are gone.
		if done, err := embedBacklog(ctx, s, model, progress); done || err != nil && !errors.Is(err, store.ErrErased) {
			return err
		}
	}
}

func embedBacklog(ctx context.Context, s *store.Store, model *embed.Model, progress func(done, total int64)) (done bool, err error) {
	era, err := s.Era(ctx)
	if err != nil {
		return false, err
	}
	backlog, err := s.Unembedded(ctx, store.Everywhere(), model.ID)
	if err != nil {
		return false, err
	}
	for i, b := range backlog {
		for b.Done < b.Session.LastSeq {
			if b.Done, err = embedStep(ctx, s, era, model, b); err != nil {
				return false, err
			}
			progress(int64(i), int64(len(backlog)))
		}
	}
	return len(backlog) == 0, nil
}

// embedStep embeds the next few messages of a session, and returns the last event that it covered.
func embedStep(ctx context.Context, s *store.Store, era store.Era, model *embed.Model, b store.Backlog) (last int, err error) {
	var texts []string
	var seqs []int
	last = min(b.Session.LastSeq, b.Done+eventsPerStep)
	err = s.Events(ctx, store.Everywhere(), b.Session, b.Done+1, last, func(e session.Event) error {
		if len(texts) >= passagesPerRequest {
			last = min(last, e.Seq-1)
			return nil
		}
		for _, passage := range passagesOf(e) {
			texts, seqs = append(texts, passage), append(seqs, e.Seq)
		}
		return nil
	})
	// A repair has the session embedded again.
	if err = store.Despite(err); err != nil {
		return 0, err
	}
	vectors, err := embedAll(ctx, model, texts)
	if err != nil {
		return 0, err
	}
	var data []byte
	dimensions := 0
	for i, v := range vectors {
		data, dimensions = embed.Pack(data, seqs[i], v), len(v)
	}
	return last, s.UpdateSince(ctx, era, func(tx *store.Tx) error { return tx.SaveVectors(ctx, b.Session, model.ID, last, dimensions, data) })
}

// embedAll shortens the texts if the server refuses them, since it does not say what its model can take.
func embedAll(ctx context.Context, model *embed.Model, texts []string) (vectors []embed.Vector, err error) {
	const shortest = 150
	ctx, cancel := context.WithTimeout(ctx, requestPatience)
	defer cancel()
	for limit := passageBytes / 2; len(texts) > 0; limit /= 2 {
		if vectors, err = model.Passages(ctx, texts); !errors.Is(err, embed.ErrRejected) || limit < shortest {
			break
		}
		for i := range texts {
			texts[i] = prose.Head(texts[i], limit)
		}
	}
	return vectors, err
}

// passagesOf cuts what was said into pieces for a model. Tool calls and output are found by their words alone.
func passagesOf(e session.Event) []string {
	if e.Origin == session.FromTool || e.Kind == session.Call || e.Kind == session.Interrupt || e.Interim {
		return nil
	}
	speaker := ""
	if e.Author != "" {
		speaker = prose.Clip(e.Author, 40) + ": "
	}
	var passages []string
	for text := strings.TrimSpace(e.Text); text != "" && len(passages) < mostPassages; text = strings.TrimSpace(text) {
		piece := prose.Head(text, passageBytes)
		if cut := strings.LastIndexAny(piece, "\n."); len(piece) < len(text) && cut > len(piece)/2 {
			piece = piece[:cut+1]
		}
		passages, text = append(passages, speaker+piece), text[len(piece):]
	}
	return passages
}
