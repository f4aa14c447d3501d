package handoff

import (
	"context"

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
	d, err := deskOf(ctx, r, p, peek)
	d.View.Scope.Audience = audience
	return d, err
}
