package handoff

import (
	"context"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// OpenFor is like [Open] at the peek's folder, for any audience.
func OpenFor(ctx context.Context, r store.Reader, audience session.Audience, peek ingest.Peek) (*Desk, error) {
	p := project.Locate(peek.Dir)
	if audience == session.OwnerOnly {
		return Open(ctx, r, p, peek)
	}
	// Unread transcripts are the owner's, so others see only what is stored.
	scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
	scope.Audience = audience
	return &Desk{View: ingest.Stored(r, scope), Project: p, Home: peek.Env.Home, Dir: peek.Dir, Now: time.Now(), Until: peek.Until}, err
}
