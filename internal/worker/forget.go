package worker

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/store"
)

// PlanToForget returns what a request would erase, counting the turns that hooks have just reported.
func PlanToForget(ctx context.Context, env config.Env, request forget.Request) (plan *forget.Plan, err error) {
	// A turn that is stored later has to pass the tombstones, so being behind does no harm.
	err = Read(ctx, env, func(error) {}, func(r store.Reader) (err error) {
		plan, err = request.Plan(ctx, r, env)
		return err
	})
	return plan, err
}

// Forget carries out a plan. It returns nil only once no file of baton's has the
// text, and [forget.ErrPending] if a reader is in the way. Whatever stops it after
// the tombstones are stored, the next worker or command finishes the job.
func Forget(ctx context.Context, env config.Env, plan *forget.Plan) error {
	err := Locked(ctx, env.Home, func() error {
		s, err := openHolding(ctx, env, store.IntakeLock, true)
		if err != nil {
			return err
		}
		return errors.Join(plan.Do(ctx, s, env.Home), s.Close())
	})
	// The reader may have gone by now. Capture reports its own troubles.
	if _ = Run(ctx, env); errors.Is(err, forget.ErrPending) && !forget.Pending(env.Home) {
		return nil
	}
	return err
}

// finishErasure ends a pending erasure if it can. A reader in the way is no failure.
func finishErasure(ctx context.Context, s *store.Store, home config.Home) error {
	if err := forget.Finish(ctx, s, home); !errors.Is(err, forget.ErrPending) {
		return err
	}
	return nil
}
