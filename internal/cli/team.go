package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

func (a *app) teamCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "team",
		Short:   "Show what this device shares with its hub, add or drop a project, or leave",
		Example: "  baton team\n  baton team add --snapshots",
		Args:    takes(0, 0),
		RunE:    a.run(func(ctx context.Context, _ []string) error { return a.showTeam(ctx, "") }),
	}
	var choice replica.Sharing
	add := &cobra.Command{
		Use:     "add [PROJECT...]",
		Short:   "Share the current project, or some by their folders or remotes",
		Long:    "Share a project's memories and reviewed snapshots with the hub, which can read them.\nFor a project that is shared already, it changes what else is sent.",
		Example: "  baton team add\n  baton team add ~/src/shop --snapshots",
		RunE: a.run(func(ctx context.Context, args []string) error {
			choices, err := a.sharings(orHere(args), choice)
			if err == nil {
				err = a.changeTeam(ctx, func(r *replica.Replica) error { return r.Share(ctx, choices...) })
			}
			if err != nil {
				return err
			}
			return a.syncTeam(ctx)
		}),
	}
	sharingFlags(add, &choice)
	drop := &cobra.Command{
		Use:     "drop [PROJECT...]",
		Short:   "Stop sharing the current project, or some others",
		Example: "  baton team drop ~/src/shop",
		RunE:    a.run(func(ctx context.Context, args []string) error { return a.dropProjects(ctx, orHere(args)) }),
	}
	var yes bool
	leave := &cobra.Command{
		Use:     "leave",
		Short:   "Delete this device's token, and keep what it has",
		Example: "  baton team leave",
		Args:    takes(0, 0),
		RunE:    a.run(func(ctx context.Context, _ []string) error { return a.leaveTeam(ctx, yes) }),
	}
	leave.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.AddCommand(add, drop, leave)
	return cmd
}

func sharingFlags(cmd *cobra.Command, choice *replica.Sharing) {
	cmd.Flags().BoolVar(&choice.Snapshots, "snapshots", false, "send unreviewed snapshots and episodes too")
	cmd.Flags().BoolVar(&choice.Transcripts, "transcripts", false, "send those, and the raw transcripts")
}

func orHere(names []string) []string {
	if len(names) == 0 {
		return []string{"."}
	}
	return names
}

// sharings returns one choice for each of some projects. Their aliases are left out: a hub knows a project by one key.
func (a *app) sharings(names []string, choice replica.Sharing) (choices []replica.Sharing, err error) {
	for _, name := range names {
		p, err := a.projectNamed(name)
		if err != nil {
			return nil, err
		}
		choice.Key, choice.Name, choice.Snapshots = p.Key, p.Name, choice.Snapshots || choice.Transcripts
		choices = append(choices, choice)
	}
	return choices, nil
}

func (a *app) changeTeam(ctx context.Context, change func(*replica.Replica) error) error {
	if a.inAgent() {
		return onlyAPerson(changeSharing)
	} else if !replica.Joined(a.env.Home) {
		return replica.ErrNotJoined
	}
	return worker.WithAnyReplica(ctx, a.env, change)
}

func (a *app) dropProjects(ctx context.Context, names []string) error {
	status, err := a.teamStatus(ctx)
	if err != nil {
		return err
	}
	var choices []replica.Sharing
	for _, name := range names {
		// Its folder may be gone, so the name that baton team prints will do.
		p, _ := a.projectNamed(name)
		i := slices.IndexFunc(status.Projects, func(s replica.ProjectStatus) bool { return s.Key == p.Key || s.Key == name || s.Name == name })
		if i < 0 {
			return fmt.Errorf("%s is not shared; baton team lists the projects that are", cmp.Or(p.Name, name))
		}
		choice := status.Projects[i].Sharing
		choice.Dropped = true
		choices = append(choices, choice)
	}
	if err := a.changeTeam(ctx, func(r *replica.Replica) error { return r.Share(ctx, choices...) }); err != nil {
		return err
	}
	return a.showTeam(ctx, "What has been sent stays with the team, and what has arrived stays here; baton forget erases it.\n")
}

func (a *app) leaveTeam(ctx context.Context, yes bool) error {
	text := "This device has left its hub. What it has sent stays there, and its token works until that is revoked.\n"
	if err := a.changeTeam(ctx, func(r *replica.Replica) error {
		if err := a.confirm("Delete this device's token? It syncs no more with the hub.", yes); err != nil {
			return err
		}
		// A damaged membership must not keep anyone from leaving.
		if _ = r.Settle(ctx); a.isWaiting(ctx) {
			text += "Some changes or erasures had not reached the hub. They go if you join again.\n"
		}
		return r.LeaveTeam(ctx)
	}); err != nil {
		return err
	}
	return a.print(replica.TeamStatus{Projects: []replica.ProjectStatus{}}, text)
}

func (a *app) isWaiting(ctx context.Context) bool {
	status, err := a.teamStatus(ctx)
	return err == nil && slices.ContainsFunc(status.Projects, func(p replica.ProjectStatus) bool { return p.Waiting })
}

func (a *app) teamStatus(ctx context.Context) (status replica.TeamStatus, err error) {
	err = a.read(ctx, func(r store.Reader) error {
		status, err = replica.TeamStatusOf(ctx, r, a.env.Home)
		return err
	})
	return status, err
}

func (a *app) showTeam(ctx context.Context, then string) error {
	status, err := a.teamStatus(ctx)
	if errors.Is(err, replica.ErrNotJoined) {
		return a.print(status, "This device has joined no hub. To start: baton join URL\n")
	} else if err != nil {
		return err
	}
	return a.print(status, teamText(status, "", time.Now())+then)
}

// syncTeam syncs with the hub alone, and says how each project stands.
func (a *app) syncTeam(ctx context.Context) error {
	a.catchUp(ctx)
	var tally replica.Tally
	err := worker.WithAnyReplica(ctx, a.env, func(r *replica.Replica) error {
		defer func() { tally = r.Tally }()
		return worker.SyncTeam(ctx, a.env, r, false)
	})
	a.warnOf(tally)
	return errors.Join(a.showTeam(ctx, tallyText(tally)), err)
}

func tallyText(t replica.Tally) string {
	return fmt.Sprintf("Sent %s and received %d.\n", handoff.Count(t.Sent, "record"), t.Received)
}

func teamText(status replica.TeamStatus, indent string, now time.Time) string {
	state := "never synced"
	if !status.LastSync.IsZero() {
		state = "last synced " + handoff.Age(status.LastSync, now)
	}
	if status.Problem != "" {
		state += "; the last try failed: " + status.Problem
	}
	lines := []string{fmt.Sprintf("%s, as %s: %s", status.URL, status.Member, state)}
	if len(status.Projects) == 0 {
		lines = append(lines, "  No project is shared. In one, run: baton team add")
	}
	for _, p := range status.Projects {
		sends := "memories and reviewed snapshots"
		switch {
		case p.Dropped:
			sends = "only erasures, as it is dropped"
		case p.Transcripts:
			sends = "memories, every snapshot, and transcripts"
		case p.Snapshots:
			sends = "memories and every snapshot"
		}
		if p.Waiting {
			sends += "; some wait to be sent"
		}
		lines = append(lines, fmt.Sprintf("  %s (%s right): %s", p.Name, cmp.Or(p.Right, "no"), sends))
		for _, refusal := range refusalsIn(status, p) {
			lines = append(lines, "    The hub refused "+refusal)
		}
	}
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}

// refusalsIn returns what of a project the hub has not taken.
func refusalsIn(status replica.TeamStatus, p replica.ProjectStatus) []string {
	switch {
	case status.LastSync.IsZero():
	case p.Right == "":
		return []string{fmt.Sprintf("all of %s, in which %s has no right; it syncs once one is granted", p.Name, status.Member)}
	case p.Waiting && !p.Right.Includes(session.MayWrite):
		return []string{fmt.Sprintf("what is new here in %s, which %s may only read; it goes once the write right is granted", p.Name, status.Member)}
	}
	return p.Refused
}
