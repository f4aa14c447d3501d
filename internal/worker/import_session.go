package worker

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
)

// ImportSession stores what a session has said since its last hook.
func ImportSession(ctx context.Context, env config.Env, s store.Record) error {
	host, hooked := all.Host(s.Agent)
	if !hooked || s.Transcript == "" {
		return nil
	}
	policy, err := config.LoadPolicy(env)
	if err != nil {
		return err
	}
	report, err := Import{Policy: policy, Files: []ingest.File{{Reader: host, Path: s.Transcript}}}.Do(ctx, env)
	return errors.Join(append(report.Failures, err)...)
}
