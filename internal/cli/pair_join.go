package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/replica/way"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/worker"
)

func (a *app) join(ctx context.Context, f pairFlags) error {
	code, err := replica.ParseCode(f.join)
	if err != nil {
		return err
	}
	if f.way.Target() == "" {
		// A code never chooses a program to run.
		f.way = replica.Way{Folder: code.Way.Folder, Peer: code.Way.Peer}
	}
	d, err := replica.LoadDevice(a.env.Home)
	fresh, ticket := errors.Is(err, replica.ErrUnpaired), ""
	switch {
	case err != nil && !fresh:
		return err
	case f.way.Target() == "":
		return wrongCall("say how to reach %s: add --ssh HOST or --peer HOST:PORT", code.Inviter.Name)
	case code.Used(d):
		return a.syncBy(ctx, f.way) // as when a container is rebuilt
	case !fresh && d.Key() == code.Inviter.Key:
		return errors.New("that invitation is from this very device; run the command on the other one")
	case !fresh && a.isPairedWith(ctx, code.Inviter.Key, f.way):
		a.warnf("this device is already paired with %s, so the invitation is not used", code.Inviter.Name)
		return a.syncBy(ctx, f.way)
	case time.Now().After(code.Expires):
		return fmt.Errorf("that invitation expired at %s, by this device's clock; make another with baton pair", code.Expires.Local().Format(time.DateTime))
	case f.way.Folder != "":
		if ticket, err = way.FindTicket(code, f.way.Folder); err != nil {
			return err
		} else if ticket == "" {
			a.warnf("%s has nothing from %s yet; if that lasts, it is the wrong folder", f.way.Folder, code.Inviter.Name)
		}
	}
	// The keys of a device that was turned away are of no more use.
	if status, _ := a.syncStatus(ctx); status.TurnedAway != "" {
		if fresh, err = true, replica.Leave(ctx, a.env); err != nil {
			return err
		}
	}
	if err := replica.MakeDevice(a.env.Home, cmp.Or(f.name, d.Name)); err != nil {
		return err
	}
	if err := worker.WithReplica(ctx, a.env, func(r *replica.Replica) error {
		if fresh {
			maps.Copy(r.Snapshots, code.Snapshots)
		}
		if err := a.chooseSnapshots(ctx, r, f.snapshots, fresh && len(code.Snapshots) == 0); err != nil {
			return err
		}
		return r.Join(ctx, code)
	}); err != nil {
		return err
	}
	if ticket != "" {
		if err := safefile.Remove(ticket); err != nil {
			return err
		}
	}
	return a.syncBy(ctx, f.way)
}

// isPairedWith asks for news before it says yes: a device that is invited again has often been revoked meanwhile.
func (a *app) isPairedWith(ctx context.Context, key stream.Key, w replica.Way) bool {
	paired := func() bool {
		status, err := a.syncStatus(ctx)
		return err == nil && status.PairedWith(key)
	}
	if !paired() {
		return false
	}
	// The sync that follows reports a failure.
	_ = worker.WithReplica(ctx, a.env, func(r *replica.Replica) error {
		return way.Syncer{Replica: r, Home: a.env.Home, Attended: a.atTerminal()}.All(ctx, []replica.Way{w})
	})
	return paired()
}
