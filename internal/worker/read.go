package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/forget"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
)

// Patience is how long a reader waits for what hooks have reported to be stored.
const Patience = 2 * time.Second

// Read runs body against the store, once that has caught up with the hooks. If
// it cannot catch up, behind is told why, and body runs all the same.
func Read(ctx context.Context, env config.Env, behind func(error), body func(store.Reader) error) error {
	if err := CatchUp(ctx, env, Patience); err != nil {
		behind(err)
	}
	Sweep(ctx, env)
	s, err := store.OpenReadOnly(ctx, env)
	if errors.Is(err, store.ErrOutdated) {
		s, err = store.Open(ctx, env)
	}
	if err != nil {
		return err
	}
	// An erasure that another machine has begun is finished first, as one begun here is.
	noticed, err := forget.Notice(ctx, s.Reader, env.Home)
	if noticed {
		err = Run(ctx, env)
	}
	if err != nil {
		behind(err)
	}
	return errors.Join(s.View(ctx, body), s.Close())
}

// AtDesk is like [Read], with the desk that a session starting in dir would find.
func AtDesk(ctx context.Context, env config.Env, dir string, behind func(error), body func(*handoff.Desk) error) error {
	policy, err := config.LoadPolicy(env)
	if err != nil {
		return err
	}
	entries, err := spool.List(env.Home)
	if err != nil {
		return err
	}
	return Read(ctx, env, behind, func(r store.Reader) error {
		peek := ingest.Peek{Env: env, Policy: policy, Dir: dir, Entries: entries, Until: time.Now().Add(time.Minute)}
		desk, err := handoff.Open(ctx, r, project.Locate(dir), peek)
		if err != nil {
			return err
		}
		return body(desk)
	})
}

// ErrOff is returned, with the reason, where the user does not want baton to work.
var ErrOff = errors.New("baton is off")

// Allowed returns the policy, or [ErrOff] if an agent in dir is neither to be heard nor told anything.
func Allowed(env config.Env, dir string) (config.Policy, error) {
	policy, err := config.LoadPolicy(env)
	switch {
	case err != nil:
	case env.Off():
		err = fmt.Errorf("%w for this run (BATON_OFF)", ErrOff)
	case !policy.Allows(dir, project.RealPath(dir), project.Locate(dir).Main):
		err = fmt.Errorf("%w in this folder, by the user's choice", ErrOff)
	}
	return policy, err
}
