package worker

import (
	"context"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

// Panel returns the owner's advisers for a folder.
func Panel(env config.Env, dir string) consult.Panel {
	return consult.Panel{
		Env: env, Dir: dir, Audience: session.OwnerOnly, Asker: session.FromOwner, Now: time.Now,
		Archive: func(ctx context.Context, part *agent.Part) (bool, error) {
			policy, err := config.LoadPolicy(env)
			if err != nil {
				return false, err
			}
			report, err := Import{Part: part, Policy: policy}.Do(ctx, env)
			return report.Withheld == 0, err
		},
	}
}

// Sweep archives the consultations that have expired. It does not wait out an import, and
// reports nothing: what it leaves is there for the next sweep, and using one says what is wrong.
func Sweep(ctx context.Context, env config.Env) {
	if consult.HasBeenUsed(env.Home) && !Busy(env.Home) {
		_ = Panel(env, string(env.Home)).Sweep(ctx)
	}
}

// KeepSweeping sweeps at the interval of the settings until stop is called. It is for whatever runs long.
func KeepSweeping(ctx context.Context, env config.Env) (stop func()) {
	settings, err := config.LoadSettings(env)
	if err != nil {
		return func() {} // every call says what is wrong with them
	}
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(max(settings.Consult.Sweep(), safefile.LockPoll)); ; {
			select {
			case <-ticks:
				Sweep(ctx, env)
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}
