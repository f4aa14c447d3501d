package handoff

import (
	"context"
	"time"

	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
)

// Replay returns the handoff that a branch would have had at a time, from the snapshots as they
// are now and with no repository to check it against. It is not what any session was given.
func Replay(ctx context.Context, r store.Reader, scope store.Scope, branch string, at time.Time) (string, error) {
	d := &Desk{View: ingest.Stored(r, scope), Now: at}
	s, found, err := d.state(ctx, branch, at, branchWorks)
	if err != nil || !found {
		return "", err
	}
	return d.write(s, handoffTitle, Cap).Text, nil
}
