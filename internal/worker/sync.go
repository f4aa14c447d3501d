package worker

import (
	"cmp"
	"context"
	"errors"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/replica/way"
)

// Sync is one that a person has asked for.
type Sync struct {
	// Way is remembered if it works. Without one, the sync goes by all that are known, and with the hub.
	Way replica.Way
	// Attended is set if the person can answer a question of ssh's.
	Attended bool
	Progress func(replica.Tally)
}

// Do carries out the sync, and says how many ways it had. What arrived before a failure is applied all the same.
func (job Sync) Do(ctx context.Context, env config.Env) (tally replica.Tally, ways int, err error) {
	err = WithAnyReplica(ctx, env, func(r *replica.Replica) (err error) {
		given, chosen := job.Way.Target() != "", r.Ways
		if given {
			chosen = []replica.Way{job.Way}
		}
		if r.Progress = job.Progress; replica.Paired(env.Home) {
			err = way.Syncer{Replica: r, Home: env.Home, Attended: job.Attended}.All(ctx, chosen)
		}
		if given && err == nil {
			r.AddWay(job.Way)
			err = r.Save(env.Home)
		} else if !given && replica.Joined(env.Home) {
			err = errors.Join(err, SyncTeam(ctx, env, r, false))
		}
		err = cmp.Or(err, r.Settle(ctx))
		tally, ways = r.Tally, len(chosen)
		return err
	})
	return tally, ways, err
}

// WithReplica runs work with a paired device's replica, which takes the worker's lock only to publish and to apply.
func WithReplica(ctx context.Context, env config.Env, work func(*replica.Replica) error) error {
	if !replica.Paired(env.Home) {
		return replica.ErrUnpaired
	}
	return WithAnyReplica(ctx, env, work)
}

// WithAnyReplica is like [WithReplica], for a device that need not be paired.
func WithAnyReplica(ctx context.Context, env config.Env, work func(*replica.Replica) error) error {
	r, err := replica.OpenAny(ctx, env, func(ctx context.Context, change func() error) error {
		policy, err := config.LoadPolicy(env)
		if err == nil {
			err = Locked(ctx, env.Home, change)
		}
		if err == nil {
			_, err = Import{Policy: policy}.Do(ctx, env)
		}
		return err
	})
	if err != nil {
		return err
	}
	return errors.Join(work(r), r.Close())
}

func syncDevices(ctx context.Context, env config.Env, r *replica.Replica, onlyNews bool) error {
	return errors.Join(way.Syncer{Replica: r, Home: env.Home, OnlyNews: onlyNews}.All(ctx, r.Ways), r.Settle(ctx))
}

// SyncTeam syncs a device with its hub.
func SyncTeam(ctx context.Context, env config.Env, r *replica.Replica, onlyNews bool) error {
	var post replica.Post
	m, err := replica.LoadMembership(env.Home)
	if errors.Is(err, replica.ErrNotJoined) {
		return err
	} else if err == nil {
		post, err = way.ToHub(m)
	}
	// A damaged membership is told of like a refused token, since it does not pass by itself either.
	if err != nil {
		post = func(context.Context, stream.Request) (stream.Answer, error) {
			return stream.Answer{}, &stream.Refusal{Reason: err.Error(), Final: true}
		}
	}
	return r.SyncTeam(ctx, post, onlyNews)
}
