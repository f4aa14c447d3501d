package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/replica/way"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/internal/store"
)

// Pairing is this device's side of an invitation.
type Pairing struct {
	Env config.Env
	// Way is how the two devices are to reach each other.
	Way replica.Way
	// Name is this device's, if it is pairing for the first time.
	Name string
	// Attended is set if a person can answer ssh.
	Attended bool
	// Choose settles which snapshots travel. undecided is set if nobody has ever said.
	Choose func(r *replica.Replica, undecided bool) error
	Warn   func(error)
}

// Invite returns an invitation. With no way given, it goes through the folder that is already in use, if one is.
func (p Pairing) Invite(ctx context.Context, limit stream.Limit, expires time.Time) (code replica.Code, err error) {
	fresh := !replica.Paired(p.Env.Home)
	if err := replica.MakeDevice(p.Env.Home, p.Name); err != nil {
		return code, err
	}
	err = WithReplica(ctx, p.Env, func(r *replica.Replica) (err error) {
		if err := p.Choose(r, fresh); err != nil {
			return err
		}
		if i := slices.IndexFunc(r.Ways, func(w replica.Way) bool { return w.Folder != "" }); i >= 0 && p.Way.Target() == "" {
			p.Way = r.Ways[i]
		}
		if code, err = r.Invite(ctx, limit, expires); err != nil {
			return err
		}
		if code.Way = p.Way; p.Way.Folder == "" {
			return nil
		}
		if code.Ticket, err = way.IssueTicket(r.Device, p.Way.Folder); err != nil {
			return err
		}
		r.AddWay(p.Way)
		return r.Save(p.Env.Home)
	})
	return code, err
}

// Join takes an invitation up, unless this device has no need of it. A sync then completes the pairing.
func (p Pairing) Join(ctx context.Context, code replica.Code) error {
	d, err := replica.LoadDevice(p.Env.Home)
	fresh, ticket := errors.Is(err, replica.ErrUnpaired), ""
	switch {
	case err != nil && !fresh:
		return err
	case code.Used(d):
		return nil // as when a container is rebuilt
	case !fresh && d.Key() == code.Inviter.Key:
		return errors.New("that invitation is from this very device; run the command on the other one")
	case !fresh && p.isPairedWith(ctx, code.Inviter.Key):
		p.Warn(fmt.Errorf("this device is already paired with %s, so the invitation is not used", code.Inviter.Name))
		return nil
	case time.Now().After(code.Expires):
		return fmt.Errorf("that invitation expired at %s, by this device's clock; make another with baton pair", code.Expires.Local().Format(time.DateTime))
	case p.Way.Folder != "":
		if ticket, err = way.FindTicket(code, p.Way.Folder); err != nil {
			return err
		} else if ticket == "" {
			p.Warn(fmt.Errorf("%s has nothing from %s yet; if that lasts, it is the wrong folder", p.Way.Folder, code.Inviter.Name))
		}
	}
	// The keys of a device that was turned away are of no more use.
	if p.status(ctx).TurnedAway != "" {
		if fresh, err = true, replica.Leave(ctx, p.Env); err != nil {
			return err
		}
	}
	if err := replica.MakeDevice(p.Env.Home, cmp.Or(p.Name, d.Name)); err != nil {
		return err
	}
	err = WithReplica(ctx, p.Env, func(r *replica.Replica) error {
		if fresh {
			maps.Copy(r.Snapshots, code.Snapshots)
		}
		if err := p.Choose(r, fresh && len(code.Snapshots) == 0); err != nil {
			return err
		}
		return r.Join(ctx, code)
	})
	if err != nil || ticket == "" {
		return err
	}
	return safefile.Remove(ticket)
}

// isPairedWith asks for news before it says yes: a device that is invited again has often been revoked meanwhile.
func (p Pairing) isPairedWith(ctx context.Context, key stream.Key) bool {
	if !p.status(ctx).PairedWith(key) {
		return false
	}
	// The sync that follows reports a failure.
	_ = WithReplica(ctx, p.Env, func(r *replica.Replica) error {
		return way.Syncer{Replica: r, Home: p.Env.Home, Attended: p.Attended}.All(ctx, []replica.Way{p.Way})
	})
	return p.status(ctx).PairedWith(key)
}

// status is empty if it cannot be read, as before the first pairing.
func (p Pairing) status(ctx context.Context) (status replica.Status) {
	_ = Read(ctx, p.Env, p.Warn, func(r store.Reader) error {
		read, err := replica.StatusOf(ctx, r, p.Env.Home)
		if err == nil {
			status = read
		}
		return err
	})
	return status
}
