package worker

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/internal/store"
)

// NewMonitor returns a monitor that archives as an import does.
func NewMonitor(env config.Env) monitor.Monitor {
	return monitor.Monitor{Env: env, Archive: func(ctx context.Context, files []ingest.File) (ingest.Report, error) {
		policy, err := config.LoadPolicy(env)
		if err != nil {
			return ingest.Report{}, err
		}
		return Import{Files: files, Policy: policy, Dir: string(env.Home)}.Do(ctx, env)
	}}
}

// drawLessons draws the lessons from the turns that hooks have just reported, and does what the owner has asked for in a chat.
func drawLessons(ctx context.Context, env config.Env) error {
	if _, err := os.Stat(env.Home.Monitor()); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	s, err := store.OpenReadOnly(ctx, env)
	if err != nil {
		return err
	}
	m := NewMonitor(env)
	running, err := s.LiveSessions(ctx, store.Everywhere(), time.Now().Add(-time.Hour))
	return errors.Join(err, m.Reflect(ctx, s, running), s.Close(), m.RunErrands(ctx))
}
