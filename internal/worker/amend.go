package worker

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// amendPatience is how long a change waits for an import to end.
const amendPatience = time.Minute

// Amend runs change in a transaction, once the hooks' reports and all that caller
// has said so far are stored. When it returns, handoffs show the change.
func Amend(ctx context.Context, env config.Env, caller session.Key, change func(*store.Tx) error) (err error) {
	if dir, _ := os.Getwd(); config.TrialOf(dir) != "" {
		return errors.New("nothing is kept of a paired run")
	}
	job := Import{Change: change}
	if job.Policy, err = config.LoadPolicy(env); err != nil {
		return err
	}
	if host, hooked := all.Host(caller.Agent); hooked {
		if err := Read(ctx, env, func(error) {}, func(r store.Reader) error {
			s, err := store.OrZero(r.Session(ctx, caller))
			if s.Transcript != "" {
				job.Files = []ingest.File{{Reader: host, Path: s.Transcript}}
			}
			return err
		}); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, amendPatience, errors.New("an import is still running; try again when it is done"))
	defer cancel()
	if _, err = job.Do(ctx, env); errors.Is(err, context.DeadlineExceeded) {
		err = context.Cause(ctx)
	}
	return err
}
