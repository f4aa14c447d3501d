package setup

import (
	"context"
	"fmt"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/store"
)

// examineTeam returns nil for a device that has joined no hub.
func examineTeam(ctx context.Context, env config.Env, s *store.Store, report func(err error, fix string)) *replica.TeamStatus {
	if s == nil || !replica.Joined(env.Home) {
		return nil
	}
	status, err := replica.TeamStatusOf(ctx, s.Reader, env.Home)
	if err != nil {
		report(err, "join again, or run: baton team leave")
		return nil
	}
	if status.Problem != "" {
		report(fmt.Errorf("the last sync with the hub failed: %s", status.Problem),
			"nothing is lost; run baton sync once the hub answers, or with a new token: baton join "+status.URL)
	}
	return &status
}
