package setup

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/retention"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
)

// examineUpkeep looks at the spool and at retention. s is nil if the store cannot be read.
func (h *Health) examineUpkeep(ctx context.Context, env config.Env, s *store.Store) (status retention.Status) {
	if damaged, _ := spool.Damaged(env.Home); len(damaged) > 0 { // the worker reports a spool that cannot be listed
		h.report(fmt.Errorf("%s is damaged, so a turn may be missing", damaged[0]), "run: baton check --repair")
	}
	settings, err := config.LoadSettings(env)
	if err != nil || s == nil {
		return status
	}
	status, _ = retention.Keeper{Home: env.Home, Settings: settings.Retention, Now: time.Now()}.StatusOf(ctx, s.Reader, store.Everywhere()) // the store has just been verified
	if status.Failure != "" {
		h.report(errors.New("retention has stopped: "+status.Failure), "mend the cause, then run: baton prune")
	} else if status.OverCap {
		h.report(fmt.Errorf("the store is above its cap of %g MB, and all that is left is summaries, memories, running sessions and what handoffs cite", status.MaxMB),
			"raise retention.max_mb in "+env.SettingsFile+", or forget a project")
	}
	return status
}
