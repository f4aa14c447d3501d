package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/stream"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

func (a *app) devicesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "devices",
		Short:   "List your paired devices, limit one to some projects, or revoke it",
		Example: "  baton devices\n  baton devices revoke old-laptop",
		Args:    cobra.NoArgs,
		RunE:    a.run(func(ctx context.Context, _ []string) error { return a.listDevices(ctx, "") }),
	}
	var all, yes bool
	revoke := &cobra.Command{
		Use:   "revoke DEVICE",
		Short: "Cut a device off for good",
		Long:  "Cut a device off for good. It reads nothing new, and what it has written counts only as far as\nit has arrived here. It keeps what it already has.",
		Args:  cobra.ExactArgs(1),
		RunE:  a.run(func(ctx context.Context, args []string) error { return a.restrict(ctx, args[0], nil, true) }),
	}
	limit := &cobra.Command{
		Use:     "limit DEVICE PROJECT...",
		Short:   "Let a device have only some projects, each named by its folder or remote",
		Example: "  baton devices limit devbox ~/src/shop\n  baton devices limit devbox --all",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if all != (len(args) == 1) {
				return wrongCall("name the projects, or give --all alone")
			}
			return a.restrict(ctx, args[0], args[1:], false)
		}),
	}
	limit.Flags().BoolVar(&all, "all", false, "lift the limit")
	leave := &cobra.Command{
		Use:   "leave",
		Short: "Delete this device's keys, and keep what it has",
		Args:  cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if a.inAgent() {
				return errOnlyAPerson
			} else if err := a.confirm("Delete this device's keys? It syncs no more until it is invited again.", yes); err != nil {
				return err
			} else if err := replica.Leave(ctx, a.env); err != nil {
				return err
			}
			return a.print(replica.Status{Devices: []replica.DeviceStatus{}, Ways: []replica.WayStatus{}}, "This device is no longer paired. Revoke it on another, so that they stop writing for it.\n")
		}),
	}
	revoke.Flags().BoolP("yes", "y", false, "has no effect: revoke never asks")
	leave.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.AddCommand(revoke, limit, leave)
	return cmd
}

func (a *app) restrict(ctx context.Context, name string, projects []string, revoke bool) error {
	if a.inAgent() {
		return errOnlyAPerson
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
	if len(names) == 0 {
		return nil, nil
	}
	err = a.read(ctx, func(r store.Reader) error {
		for _, name := range names {
			p, err := a.projectNamed(name)
			if err != nil {
				return err
			}
			scope, err := r.ScopeOf(ctx, p.Checkout(), p.Keys())
			if limit = append(limit, p.Key); err != nil {
				return err
			}
			for _, key := range scope.Projects {
				if known, err := r.ProjectsCalled(ctx, key); err != nil {
					return err
				} else if len(known) > 0 {
					limit = append(limit, key)
				}
			}
		}
		return nil
	})
	slices.Sort(limit)
	return slices.Compact(limit), err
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

func (a *app) shareCommand() *cobra.Command {
	var all, transcripts, off bool
	cmd := &cobra.Command{
		Use:   "share [SESSION]",
		Short: "Send every snapshot of a project or a session to your other devices",
		Long: `Send every snapshot and episode of this project, or of one session, to your other devices,
where they are marked as unreviewed. Without it, only memories and reviewed snapshots travel.`,
		Example: "  baton share\n  baton share --transcripts 3f2a91c0\n  baton share --off",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if all && len(args) > 0 || off && transcripts {
				return wrongCall("give a session or --all, and --transcripts or --off, but not both")
			} else if a.inAgent() {
				return errOnlyAPerson
			}
			names, what, err := a.shared(ctx, args, all)
			if err != nil {
				return err
			}
			if err := worker.WithReplica(ctx, a.env, func(r *replica.Replica) error {
				if all {
					r.Snapshots, r.Transcripts = replica.Shares{}, replica.Shares{}
				}
				for _, name := range names {
					r.Snapshots[name], r.Transcripts[name] = !off, transcripts
				}
				return a.saveShares(ctx, r)
			}); err != nil {
				return err
			}
			text := "every snapshot and episode, but no transcript"
			if off {
				text = "only memories and reviewed snapshots. What has been sent stays; baton forget erases it"
			} else if transcripts {
				text = "every snapshot, episode and transcript"
			}
			return a.print(struct {
				Snapshots   bool `json:"snapshots"`
				Transcripts bool `json:"transcripts"`
			}{!off, transcripts}, fmt.Sprintf("Of %s, this device sends %s.\n", what, text))
		}),
	}
	allFlag(cmd, &all)
	cmd.Flags().BoolVar(&transcripts, "transcripts", false, "send the raw transcripts too")
	cmd.Flags().BoolVar(&off, "off", false, "go back to sending only what is reviewed")
	return cmd
}

// shared returns the names under which a choice is kept, and what they stand for.
func (a *app) shared(ctx context.Context, refs []string, all bool) (names []string, what string, err error) {
	switch {
	case all:
		return []string{replica.Everything}, "every project", nil
	case len(refs) == 0:
		names, err = a.limitOf(ctx, []string{"."})
		return names, "this project", err
	}
	err = a.read(ctx, func(r store.Reader) error {
		target, err := search.Resolve(ctx, r, store.Everywhere(), refs[0])
		names, what = []string{store.SubjectOf(target.Session.Key)}, "session "+target.Session.Ref()
		return err
	})
	return names, what, err
}
