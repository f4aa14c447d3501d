package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/replica"
	"github.com/baton/baton/internal/replica/way"
	"github.com/baton/baton/internal/worker"
)

type pairFlags struct {
	way                           replica.Way
	join, name, snapshots, listen string
	only                          []string
	expires                       time.Duration
}

func (a *app) pairCommand() *cobra.Command {
	var f pairFlags
	cmd := &cobra.Command{
		Use:   "pair",
		Short: "Invite another of your devices, or join one",
		Long: `Print an invitation that one other device can join with, once. The two then sync through a
folder that you already sync, over ssh, or directly. Memories and reviewed snapshots travel;
--snapshots sends unreviewed snapshots and episodes too.`,
		Example: `  baton pair --folder ~/Dropbox/baton    then, on the other device:  baton pair --join CODE
  baton pair                             then:  baton pair --join CODE --ssh desktop
  baton pair --listen desktop.lan:7468   then:  baton pair --join CODE`,
		Args: takes(0, 0),
	}
	flags := cmd.Flags()
	cmd.RunE = a.run(func(ctx context.Context, _ []string) error {
		switch err := a.checkWay(&f.way); {
		case err != nil:
			return err
		case !slices.Contains([]string{"", "none", "here", "all"}, f.snapshots):
			return wrongCall("--snapshots is none, here or all")
		case f.expires <= 0:
			return wrongCall("--expires must be a time to come, such as 15m")
		case flags.Changed("join") && (len(f.only) > 0 || f.listen != "" || flags.Changed("expires")):
			return wrongCall("--only, --listen and --expires go with the invitation, not with --join")
		case !flags.Changed("join") && f.way.SSH != "":
			return wrongCall("--ssh goes with --join: run baton pair on the host, and join from here")
		case a.inAgent():
			return onlyAPerson(changeSharing)
		case flags.Changed("join"):
			return a.join(ctx, f)
		}
		return a.invite(ctx, f)
	})
	wayFlags(cmd, &f.way)
	flags.StringVar(&f.join, "join", "", "join with the `CODE` that another device printed")
	flags.StringVar(&f.name, "name", "", "what the others call this device, when it first pairs")
	flags.StringVar(&f.snapshots, "snapshots", "", "send unreviewed snapshots of no project (none), this one (here) or all")
	flags.StringVar(&f.listen, "listen", "", "go on to answer devices at `HOST:PORT`, as baton sync --listen does")
	flags.StringArrayVar(&f.only, "only", nil, "limit the invited device to a `PROJECT`, by its folder or remote")
	flags.DurationVar(&f.expires, "expires", 24*time.Hour, "how long the invitation lasts")
	tolerate(cmd, "yes", "y")
	return cmd
}

func (a *app) invite(ctx context.Context, f pairFlags) error {
	limit, err := a.limitOf(ctx, f.only)
	if err != nil {
		return err
	}
	listener, err := listen(f.listen)
	if err != nil {
		return err
	} else if listener != nil {
		defer listener.Close()
		f.way.Peer = cmp.Or(f.way.Peer, reachableAt(f.listen, listener))
	}
	code, err := a.pairing(ctx, f).Invite(ctx, limit, time.Now().Add(f.expires))
	if err != nil {
		return err
	}
	if err := a.print(struct {
		Code    string    `json:"code"`
		Expires time.Time `json:"expires"`
		Device  string    `json:"device"`
	}{code.String(), code.Expires, code.Inviter.Name}, invitationText(code)); err != nil || listener == nil {
		return err
	}
	return a.answerAll(ctx, listener)
}

func invitationText(c replica.Code) string {
	flag, then := "", "Then run baton sync here, which lets it in, and once more there."
	switch {
	case c.Way.Peer != "":
		then = "It reaches this device at " + c.Way.Peer + ", while baton listens there."
	case c.Way.Folder == "":
		flag, then = " --ssh HOST", "HOST is this machine. For a folder or a direct connection, see: baton pair --help"
	}
	return fmt.Sprintf("On the other device, run:\n\n  baton pair --join %s%s\n\n%s\nThe invitation works once, until %s. Whoever uses it gets what you sync, so keep it private.\n",
		c, flag, then, c.Expires.Local().Format("2006-01-02 15:04"))
}

func (a *app) join(ctx context.Context, f pairFlags) error {
	code, err := replica.ParseCode(f.join)
	if err != nil {
		return err
	}
	if f.way.Target() == "" {
		// A code never chooses a program to run.
		f.way = replica.Way{Folder: code.Way.Folder, Peer: code.Way.Peer}
	}
	if f.way.Target() == "" {
		return wrongCall("say how to reach %s: add --ssh HOST or --peer HOST:PORT", code.Inviter.Name)
	}
	if err := a.pairing(ctx, f).Join(ctx, code); err != nil {
		return err
	}
	return a.syncBy(ctx, f.way)
}

func (a *app) pairing(ctx context.Context, f pairFlags) worker.Pairing {
	return worker.Pairing{
		Env: a.env, Way: f.way, Name: f.name, Attended: a.atTerminal(),
		Choose: func(r *replica.Replica, undecided bool) error {
			return a.chooseSnapshots(ctx, r, f.snapshots, undecided)
		},
		Warn: func(err error) { a.warnf("%v", err) },
	}
}

// chooseSnapshots records whether snapshots travel. With no answer given, it may ask a person at a terminal.
func (a *app) chooseSnapshots(ctx context.Context, r *replica.Replica, answer string, ask bool) error {
	p, _, err := here()
	if err != nil {
		return err
	}
	if answer == "" && ask && a.atTerminal() {
		_, _ = fmt.Fprintf(a.stderr, "Memories and the snapshots that you have reviewed will travel. Send the other snapshots and\n"+
			"episodes too, so that each device starts where another stopped? Here is %s.\n", p.Name)
		key, err := newKeyboard(a.stdin, a.stderr).choose([]string{"all projects", "here only", "none"})
		if err != nil {
			return err
		}
		answer = map[byte]string{'a': "all", 'h': "here", 'n': "none"}[key]
	}
	switch answer {
	case "all":
		r.Snapshots = replica.Shares{replica.Everything: true}
	case "none":
		r.Snapshots = replica.Shares{}
	case "here":
		keys, err := a.limitOf(ctx, []string{p.Root})
		if err != nil {
			return err
		}
		for _, key := range keys {
			r.Snapshots[key] = true
		}
	}
	if len(r.Snapshots) == 0 {
		a.warnf("only memories and reviewed snapshots will be sent from here; baton share sends every snapshot")
	}
	return r.SaveShares(ctx, a.env.Home)
}

func wayFlags(cmd *cobra.Command, w *replica.Way) {
	flags := cmd.Flags()
	flags.StringVar(&w.Folder, "folder", "", "go through `DIR`, a folder that you already sync")
	flags.StringVar(&w.Peer, "peer", "", "connect directly, to `HOST:PORT`")
	flags.StringVar(&w.SSH, "ssh", "", "connect with ssh to `HOST`")
	flags.StringVar(&w.Remote, "remote", "", "the `COMMAND` that runs baton on the ssh host, if it is not on the PATH there")
	cmd.MarkFlagsMutuallyExclusive("folder", "peer", "ssh")
}

func (a *app) checkWay(w *replica.Way) (err error) {
	if w.Remote != "" && w.SSH == "" {
		return wrongCall("--remote goes with --ssh")
	} else if err := way.Check(*w); err != nil {
		return wrongCallError{err}
	}
	if w.Folder != "" {
		w.Folder, err = filepath.Abs(a.env.Expand(w.Folder))
	}
	return err
}
