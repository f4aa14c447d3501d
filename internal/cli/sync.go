package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/schedule"
	"github.com/baton/baton/internal/worker"
)

func (a *app) syncCommand() *cobra.Command {
	var w replica.Way
	var address, remove string
	var stdio, scheduled, unscheduled bool
	var every time.Duration
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Exchange memories and snapshots with your other devices and your team",
		Long: `Sync by every way that this device knows, and with its hub. Given a way, it syncs by that one, and remembers it.
Sessions do this by themselves when they start and end. To add a device, see baton pair.`,
		Example: "  baton sync\n  baton sync --ssh desktop\n  baton sync --listen :7468\n  baton sync --schedule",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if err := a.checkWay(&w); err != nil {
				return err
			}
			switch {
			case unscheduled:
				return a.unschedule(ctx, "sync")
			case !replica.Paired(a.env.Home) && (!replica.Joined(a.env.Home) || stdio || cmp.Or(w.Target(), address, remove) != ""):
				return replica.ErrUnpaired
			case stdio:
				return a.answer(ctx, struct {
					io.Reader
					io.WriteCloser
				}{a.stdin, unclosed{a.stdout}}, func(*replica.Replica) {})
			case a.inAgent() && cmp.Or(w.Target(), address, remove) != "":
				return onlyAPerson(changeSharing)
			case scheduled:
				return a.schedule(ctx, schedule.Job{Name: "sync", Args: []string{"sync"}, Every: every, Keep: []string{"SSH_AUTH_SOCK"}})
			case remove != "":
				return a.removeWay(remove)
			case address == "":
				return a.syncBy(ctx, w)
			}
			listener, err := listen(address)
			if err != nil {
				return err
			}
			return a.answerAll(ctx, listener)
		}),
	}
	wayFlags(cmd, &w)
	flags := cmd.Flags()
	flags.StringVar(&address, "listen", "", "answer other devices at `HOST:PORT` until interrupted")
	flags.StringVar(&remove, "remove", "", "stop syncing by a `WAY`: its folder, address or host")
	flags.BoolVar(&stdio, "stdio", false, "answer one device on stdin and stdout (ssh runs this)")
	flags.BoolVar(&scheduled, "schedule", false, "have the system run baton sync at intervals")
	flags.DurationVar(&every, "every", 15*time.Minute, "the interval of --schedule")
	flags.BoolVar(&unscheduled, "unschedule", false, "remove that schedule")
	cmd.MarkFlagsMutuallyExclusive("folder", "peer", "ssh", "listen", "remove", "stdio", "schedule", "unschedule")
	return cmd
}

// syncBy carries out a [worker.Sync], and says what came of it.
func (a *app) syncBy(ctx context.Context, w replica.Way) error {
	a.catchUp(ctx)
	paired, joined := replica.Paired(a.env.Home), w.Target() == "" && replica.Joined(a.env.Home)
	job, finish := worker.Sync{Way: w, Attended: a.atTerminal()}, func() {}
	if file := terminalOf(a.stderr); file != nil {
		job.Progress = func(t replica.Tally) {
			_, _ = fmt.Fprintf(file, "\r\x1b[KSyncing: %d sent, %d received", t.Sent, t.Received)
		}
		finish = func() { _, _ = fmt.Fprint(file, "\r\x1b[K") }
	}
	tally, ways, err := job.Do(ctx, a.env)
	finish()
	status, statusErr := a.syncStatus(ctx)
	if paired {
		err = cmp.Or(err, statusErr)
	}
	if tally.Refused == nil {
		return err
	}
	var hub *replica.TeamStatus
	if team, teamErr := a.teamStatus(ctx); joined && teamErr == nil {
		hub = &team
		for _, p := range team.Projects {
			tally.Refused = append(tally.Refused, refusalsIn(team, p)...)
		}
	}
	a.warnOf(tally)
	text := tallyText(tally)
	switch others := slices.ContainsFunc(status.Devices, func(d replica.DeviceStatus) bool { return !d.Self && !d.Revoked }); {
	case err != nil && tally.Sent+tally.Received == 0:
		text = ""
	case !paired:
	case status.Waiting != "":
		text += status.Waiting + " has yet to let this device in, which it does at its next baton sync.\n"
	case !others:
		text = "No other device has joined yet.\n"
	case ways == 0:
		text = "This device knows no way to the others, so they call it. To add one: baton sync --folder, --ssh or --peer\n"
	}
	return errors.Join(a.print(struct {
		replica.Tally
		replica.Status
		Hub *replica.TeamStatus `json:"hub,omitempty"`
	}{tally, status, hub}, text), err)
}

func (a *app) warnOf(t replica.Tally) {
	for _, note := range t.Notes {
		a.warnf("%s", note)
	}
	for _, refused := range t.Refused {
		a.warnf("refused %s", refused)
	}
}

func (a *app) removeWay(target string) error {
	d, err := replica.LoadDevice(a.env.Home)
	if err != nil {
		return err
	}
	if path, _ := filepath.Abs(a.env.Expand(target)); !d.RemoveWay(target) && !d.RemoveWay(path) {
		return fmt.Errorf("there is no way called %q; baton devices lists them", target)
	}
	if err := d.Save(a.env.Home); err != nil {
		return err
	}
	return a.print(struct {
		Ways []replica.Way `json:"ways"`
	}{append([]replica.Way{}, d.Ways...)}, "That way is removed.\n")
}
