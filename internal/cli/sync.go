package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/way"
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
		Args:    cobra.NoArgs,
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
				return errOnlyAPerson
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

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// syncBy syncs by one way, which is remembered if it works, or with none by all and with the hub.
func (a *app) syncBy(ctx context.Context, w replica.Way) error {
	if err := worker.CatchUp(ctx, a.env, patience); err != nil {
		a.warnf("the latest turns could not be stored: %v", err)
	}
	var tally replica.Tally
	ways, paired, joined := []replica.Way{w}, replica.Paired(a.env.Home), w.Target() == "" && replica.Joined(a.env.Home)
	err := worker.WithAnyReplica(ctx, a.env, func(r *replica.Replica) (err error) {
		if w.Target() == "" {
			ways = r.Ways
		}
		if file, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
			r.Progress = func(t replica.Tally) {
				_, _ = fmt.Fprintf(file, "\r\x1b[KSyncing: %d sent, %d received", t.Sent, t.Received)
			}
			defer func() { _, _ = fmt.Fprint(file, "\r\x1b[K") }()
		}
		if paired {
			err = way.Syncer{Replica: r, Home: a.env.Home, Attended: a.atTerminal()}.All(ctx, ways)
		}
		if err == nil && w.Target() != "" {
			r.AddWay(w)
			err = r.Save(a.env.Home)
		}
		if joined {
			err = errors.Join(err, worker.SyncTeam(ctx, a.env, r, false))
		}
		// What arrived before a failure is applied all the same.
		err = cmp.Or(err, r.Settle(ctx))
		tally = r.Tally
		return err
	})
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
	case len(ways) == 0:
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
	return errors.Join(d.Save(a.env.Home), a.print(struct {
		Ways []replica.Way `json:"ways"`
	}{append([]replica.Way{}, d.Ways...)}, "That way is removed.\n"))
}

// listen returns nil for no address.
func listen(address string) (net.Listener, error) {
	if address == "" {
		return nil, nil
	} else if err := way.Check(replica.Way{Peer: address}); err != nil {
		return nil, wrongCallError{err}
	}
	return net.Listen("tcp", address)
}

// reachableAt returns where another machine finds a listener, which was asked for at address.
func reachableAt(address string, listener net.Listener) string {
	host, _, _ := net.SplitHostPort(address) // listen has checked it
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host, _ = os.Hostname()
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return net.JoinHostPort(host, port)
}

// answer opens the replica for each caller, so that an invitation made meanwhile counts.
func (a *app) answer(ctx context.Context, conn io.ReadWriteCloser, done func(*replica.Replica)) error {
	_ = worker.CatchUp(ctx, a.env, patience) // capture reports its own troubles
	return worker.WithReplica(ctx, a.env, func(r *replica.Replica) error {
		defer done(r)
		return cmp.Or(way.Answer(ctx, r, conn), r.Settle(ctx))
	})
}

func (a *app) answerAll(ctx context.Context, listener net.Listener) error {
	a.warnf("listening on %s; Ctrl-C stops", listener.Addr())
	var printing sync.Mutex
	return way.Listen(ctx, listener, func(conn net.Conn) {
		var tally replica.Tally
		err := a.answer(ctx, conn, func(r *replica.Replica) { tally = r.Tally })
		printing.Lock()
		defer printing.Unlock()
		if a.warnOf(tally); err != nil {
			a.warnf("%s: %v", conn.RemoteAddr(), err)
		} else {
			a.warnf("%s: sent %s and received %d", conn.RemoteAddr(), handoff.Count(tally.Sent, "record"), tally.Received)
		}
	})
}
