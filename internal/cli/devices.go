package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

func (a *app) devicesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "devices",
		Short:   "List your paired devices, limit one to some projects, or revoke it",
		Example: "  baton devices\n  baton devices revoke old-laptop",
		Args:    takes(0, 0),
		RunE:    a.run(func(ctx context.Context, _ []string) error { return a.listDevices(ctx, "") }),
	}
	var all, yes bool
	revoke := &cobra.Command{
		Use:     "revoke DEVICE",
		Short:   "Cut a device off for good",
		Example: "  baton devices revoke old-laptop",
		Long:    "Cut a device off for good. It reads nothing new, and what it has written counts only as far as\nit has arrived here. It keeps what it already has.",
		Args:    takes(1, 1),
		RunE:    a.run(func(ctx context.Context, args []string) error { return a.restrict(ctx, args[0], nil, true) }),
	}
	limit := &cobra.Command{
		Use:     "limit DEVICE PROJECT...",
		Short:   "Let a device have only some projects, each named by its folder or remote",
		Example: "  baton devices limit devbox ~/src/shop\n  baton devices limit devbox --all",
		Args:    takes(1, many),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if all != (len(args) == 1) {
				return wrongCall("name the projects, or give --all alone")
			}
			return a.restrict(ctx, args[0], args[1:], false)
		}),
	}
	limit.Flags().BoolVar(&all, "all", false, "lift the limit")
	leave := &cobra.Command{
		Use:     "leave",
		Short:   "Delete this device's keys, and keep what it has",
		Example: "  baton devices leave",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if a.inAgent() {
				return onlyAPerson(changeSharing)
			} else if err := a.confirm("Delete this device's keys? It syncs no more until it is invited again.", yes); err != nil {
				return err
			} else if err := replica.Leave(ctx, a.env); err != nil {
				return err
			}
			return a.print(replica.Status{Devices: []replica.DeviceStatus{}, Ways: []replica.WayStatus{}}, "This device is no longer paired. Revoke it on another, so that they stop writing for it.\n")
		}),
	}
	tolerate(revoke, "yes", "y")
	leave.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.AddCommand(revoke, limit, leave)
	return cmd
}

func (a *app) restrict(ctx context.Context, name string, projects []string, revoke bool) error {
	if a.inAgent() {
		return onlyAPerson(changeSharing)
	}
	limit, err := a.limitOf(ctx, projects)
	if err != nil {
		return err
	}
	if err := worker.WithReplica(ctx, a.env, func(r *replica.Replica) error { return r.Restrict(ctx, name, limit, revoke) }); err != nil {
		return err
	}
	return a.listDevices(ctx, "Each other device heeds that once it has heard. Tell them now: baton sync\n")
}

// limitOf returns the keys of some projects, with their aliases.
func (a *app) limitOf(ctx context.Context, names []string) (limit stream.Limit, err error) {
	projects := make([]project.Project, len(names))
	for i, name := range names {
		if projects[i], err = a.projectNamed(name); err != nil {
			return nil, err
		}
	}
	err = a.read(ctx, func(r store.Reader) error {
		limit, err = replica.LimitTo(ctx, r, projects)
		return err
	})
	return limit, err
}

// projectNamed returns the project that the user means by a folder or a remote.
func (a *app) projectNamed(name string) (project.Project, error) {
	dir, err := os.Getwd()
	if err != nil {
		return project.Project{}, err
	}
	name = a.env.Expand(name)
	p := project.Named(dir, name)
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	// A mistyped word would be a path inside the current project.
	if _, err := os.Stat(name); err != nil && p.Root != "" {
		return project.Project{}, fmt.Errorf("%w; name a project by its folder or its remote", err)
	}
	return p, nil
}

func (a *app) syncStatus(ctx context.Context) (status replica.Status, err error) {
	err = a.read(ctx, func(r store.Reader) error {
		status, err = replica.StatusOf(ctx, r, a.env.Home)
		return err
	})
	return status, err
}

func (a *app) listDevices(ctx context.Context, then string) error {
	status, err := a.syncStatus(ctx)
	if errors.Is(err, replica.ErrUnpaired) {
		return a.print(status, "This device is not paired. To start: baton pair --folder DIR\n")
	} else if err != nil {
		return err
	}
	return a.print(status, statusText(status, "", time.Now())+then)
}

func statusText(status replica.Status, indent string, now time.Time) string {
	var text strings.Builder
	for _, d := range status.Devices {
		state := "not heard from directly"
		switch {
		case d.Revoked:
			state = "revoked"
		case d.Self:
			state = "this device"
		case !d.LastContact.IsZero():
			state = "last contact " + handoff.Age(d.LastContact, now)
		}
		if len(d.Projects) > 0 && !d.Revoked {
			state += "; limited to " + listed(d.Projects)
		}
		fmt.Fprintf(&text, "%s%s (%s): %s\n", indent, d.Name, d.ID, state)
	}
	for _, w := range status.Ways {
		state := "never synced"
		if !w.LastSync.IsZero() {
			state = "last synced " + handoff.Age(w.LastSync, now)
		}
		if w.Problem != "" {
			state += "; the last try failed: " + w.Problem
		}
		fmt.Fprintf(&text, "%sBy %s: %s\n", indent, w.Way, state)
	}
	if status.Waiting != "" {
		fmt.Fprintf(&text, "%sWaiting for %s to let this device in.\n", indent, status.Waiting)
	}
	if status.TurnedAway != "" {
		fmt.Fprintf(&text, "%s%s\n", indent, status.TurnedAway)
	}
	return text.String()
}
