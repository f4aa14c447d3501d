package setup

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/store"
)

// examineSync returns nil for a device that is not paired. A peer that is asleep is no problem, but a folder that fails is.
func (h *Health) examineSync(ctx context.Context, env config.Env, s *store.Store) *replica.Status {
	if s == nil || !replica.Paired(env.Home) {
		return nil
	}
	status, err := replica.StatusOf(ctx, s.Reader, env.Home)
	if h.report(err, "mend the cause, then run: baton sync"); status.TurnedAway != "" {
		h.report(errors.New(status.TurnedAway), "run baton pair on another device and join from here, or run: baton devices leave")
		return &status
	}
	for _, w := range status.Ways {
		if w.Folder != "" && w.Problem != "" {
			h.report(fmt.Errorf("the last sync by %s failed: %s", w.Way, w.Problem), "mend the cause, then run: baton sync")
		}
	}
	return &status
}

// examineTeam returns nil for a device that has joined no hub.
func (h *Health) examineTeam(ctx context.Context, env config.Env, s *store.Store) *replica.TeamStatus {
	if s == nil || !replica.Joined(env.Home) {
		return nil
	}
	status, err := replica.TeamStatusOf(ctx, s.Reader, env.Home)
	if err != nil {
		h.report(err, "join again, or run: baton team leave")
		return nil
	}
	if status.Problem != "" {
		h.report(fmt.Errorf("the last sync with the hub failed: %s", status.Problem),
			"nothing is lost; run baton sync once the hub answers, or with a new token: baton join "+status.URL)
	}
	return &status
}
