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
func examineSync(ctx context.Context, env config.Env, s *store.Store, report func(err error, fix string)) *replica.Status {
	if s == nil || !replica.Paired(env.Home) {
		return nil
	}
	status, err := replica.StatusOf(ctx, s.Reader, env.Home)
	if report(err, "mend the cause, then run: baton sync"); status.TurnedAway != "" {
		report(errors.New(status.TurnedAway), "run baton pair on another device and join from here, or run: baton devices leave")
		return &status
	}
	for _, w := range status.Ways {
		if w.Folder != "" && w.Problem != "" {
			report(fmt.Errorf("the last sync by %s failed: %s", w.Way, w.Problem), "mend the cause, then run: baton sync")
		}
	}
	return &status
}
