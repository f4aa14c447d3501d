package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/schedule"
	"github.com/baton/baton/internal/setup"
)

// scheduled is the result of making or ending a schedule.
type scheduled struct {
	Schedule *schedule.Entry `json:"schedule"`
}

// schedule has the system repeat a command of this program, and prints the result.
func (a *app) schedule(ctx context.Context, job schedule.Job) (err error) {
	if job.Binary, err = setup.KeepBinary(a.env.Home); err != nil {
		return err
	}
	entry, err := schedule.Install(ctx, a.env, job)
	if err != nil {
		return err
	}
	return a.print(scheduled{&entry}, fmt.Sprintf("%s now runs baton %s every %v.\n", entry.Scheduler, job.Name, job.Every))
}

// unschedule ends a schedule, and prints the result.
func (a *app) unschedule(ctx context.Context, name string) error {
	was, err := schedule.Remove(ctx, a.env, name)
	switch {
	case err != nil:
		return err
	case !was:
		return a.print(scheduled{}, fmt.Sprintf("baton %s had no schedule.\n", name))
	}
	return a.print(scheduled{}, fmt.Sprintf("The schedule of baton %s is removed.\n", name))
}

func (a *app) unscheduleAll(ctx context.Context) (failed error) {
	for _, entry := range schedule.List(a.env.Home) {
		_, err := schedule.Remove(ctx, a.env, entry.Name)
		failed = errors.Join(failed, err)
	}
	return failed
}
