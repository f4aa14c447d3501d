package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/internal/schedule"
	"github.com/baton/baton/internal/worker"
)

// unattendedQuiet makes it unlikely that a message arrives while the gateway is being called.
const unattendedQuiet = time.Minute

type monitorFlags struct {
	once, dryRun, yes, schedule, unschedule bool
	quiet                                   time.Duration
}

func (a *app) monitorCommand() *cobra.Command {
	var f monitorFlags
	cmd := &cobra.Command{
		Use:   "monitor",
		Short: "Watch chat sessions' sizes: save what matters, and let them start afresh",
		Long: `Check every session's size, every five minutes. From the warning level on, an OpenClaw
session is written up in the workspace's memory files. At the critical level it is retired,
once it is saved and idle, and the fresh one is handed its summary. Other agents' sessions
are only measured. The rules are in memory/session-monitor-config.json in the workspace.`,
		Example: "  baton monitor --dry-run\n  baton monitor --once --yes\n  baton monitor --schedule",
		Args:    takes(0, 0),
	}
	cmd.RunE = a.run(func(ctx context.Context, _ []string) error {
		switch {
		case f.schedule && f.unschedule, (f.schedule || f.unschedule) && (f.once || f.dryRun):
			return wrongCall("--schedule and --unschedule go with neither each other, --once nor --dry-run")
		case f.unschedule:
			return a.unschedule(ctx, cmd.Name())
		case !f.once && !f.dryRun && !cmd.Flags().Changed("quiet-for"):
			f.quiet = unattendedQuiet
		}
		if f.schedule {
			return a.scheduleMonitor(ctx, f)
		}
		return a.monitor(ctx, f)
	})
	flags := cmd.Flags()
	flags.BoolVar(&f.once, "once", false, "check once, and exit")
	flags.BoolVar(&f.schedule, "schedule", false, "have the system run the checks (systemd, launchd or cron)")
	flags.BoolVar(&f.unschedule, "unschedule", false, "remove that schedule")
	flags.DurationVar(&f.quiet, "quiet-for", 0, "retire only a session that has been silent this long (1m, but with --once 0)")
	cleanup := &cobra.Command{
		Use:     "cleanup",
		Short:   "Clean up sessions: check once, now",
		Example: "  baton monitor cleanup --dry-run",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			f.once = true
			return a.monitor(ctx, f)
		}),
	}
	for _, c := range []*cobra.Command{cmd, cleanup} {
		c.Flags().BoolVar(&f.dryRun, "dry-run", false, "show every step of one check, and write nothing")
		c.Flags().BoolVarP(&f.yes, "yes", "y", false, "agree that critical sessions are retired, now and from now on")
	}
	cmd.AddCommand(cleanup, a.monitorStatsCommand(), a.summarizeCommand(), a.learnedCommand())
	return cmd
}

func (a *app) newMonitor(f monitorFlags) monitor.Monitor {
	m := worker.NewMonitor(a.env)
	m.DryRun, m.Quiet = f.dryRun, f.quiet
	// Whatever an agent reads can tell it to agree.
	if a.inAgent() && f.yes {
		a.warnf("--yes counts for nothing in an agent's shell; only a person can agree to retiring, in a terminal of their own")
	} else if !a.inAgent() && (f.yes || a.atTerminal()) {
		m.Agree = func(path string) (yes, answered bool) {
			err := a.confirm("A critical session is archived and summarised, and then begins afresh with its summary.\nThe answer is kept in "+path+".\nRetire critical sessions?", f.yes)
			return err == nil, err == nil || errors.Is(err, errReported)
		}
	}
	return m
}

func (a *app) monitor(ctx context.Context, f monitorFlags) error {
	// A service manager ends a program with SIGTERM.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	if !f.once && !f.dryRun {
		defer worker.KeepSweeping(ctx, a.env)()
	}
	m := a.newMonitor(f)
	for first := true; ; first = false {
		report, err := m.Check(ctx)
		if err == nil {
			err = a.printCheck(report, f.dryRun)
		}
		switch {
		case f.once || f.dryRun, first && len(report.Sessions) == 0 && err != nil:
			return err
		case ctx.Err() == nil && err != nil && !errors.Is(err, errReported):
			a.warnf("%v", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(cmp.Or(report.Interval, time.Minute)):
		}
	}
}

func (a *app) printCheck(report monitor.Report, every bool) error {
	text := report.Text(every)
	if len(report.Sessions) == 0 && report.Failed() {
		text = ""
	}
	if report.DryRun {
		text += "This was a dry run: nothing was written.\n"
	}
	if err := a.printHistory(report, text); err != nil {
		return err
	}
	for _, s := range report.Sessions {
		for _, trouble := range []string{s.Warning, s.Error} {
			if trouble != "" {
				a.warnf("%s: %s", s.Key, trouble)
			}
		}
	}
	for _, line := range append(report.Notes, report.Errors...) {
		a.warnf("%s", line)
	}
	if report.Failed() {
		return errReported
	}
	return nil
}

// scheduleMonitor settles the config first, since nobody can be asked during a scheduled run.
func (a *app) scheduleMonitor(ctx context.Context, f monitorFlags) error {
	report, err := a.newMonitor(f).SetUp(ctx)
	if err != nil {
		return err
	}
	for _, note := range report.Notes {
		a.warnf("%s", note)
	}
	return a.schedule(ctx, schedule.Job{
		Name: "monitor", Args: []string{"monitor", "--once", "--quiet-for", f.quiet.String()}, Every: report.Interval, Keep: monitor.Variables(),
	})
}

func (a *app) monitorStatsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "stats [KEY]",
		Short:   "Show session stats: sizes, levels, and what takes up the large ones",
		Example: "  baton monitor stats",
		Args:    takes(0, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			report, err := a.newMonitor(monitorFlags{}).Stats(ctx, strings.Join(args, ""))
			if err != nil {
				return err
			}
			return a.printCheck(report, true)
		}),
	}
}

func (a *app) summarizeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "summarize [KEY | NAME]",
		Aliases: []string{"summarise"}, Args: takes(0, 1),
		Short:   "Summarize a conversation into its memory file, and print that; without a key, the latest",
		Example: "  baton monitor summarize",
		RunE: a.run(func(ctx context.Context, args []string) error {
			page, s, err := a.newMonitor(monitorFlags{}).Summarize(ctx, strings.Join(args, ""))
			if err != nil {
				return err
			}
			if s.Warning != "" {
				a.warnf("%s", s.Warning)
			}
			return a.printHistory(struct {
				Key string `json:"key"`
				monitor.Page
			}{s.Key, page}, fmt.Sprintf("%s\nThis is in %s\n", page.Text, page.Path))
		}),
	}
}

func (a *app) learnedCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "learned",
		Short:   "What have we learned? Print session-learning.md",
		Example: "  baton monitor learned",
		Args:    takes(0, 0),
		RunE: a.run(func(context.Context, []string) error {
			pages, err := a.newMonitor(monitorFlags{}).Learned()
			text := ""
			for _, page := range pages {
				text += page.Text
			}
			if len(pages) == 0 {
				text = "No lesson has been recorded yet.\n"
			}
			return errors.Join(err, a.printHistory(struct {
				Files []monitor.Page `json:"files"`
			}{pages}, text))
		}),
	}
}

// caution warns who will see a memory that goes into an assistant's MEMORY.md.
func (a *app) caution(id string) {
	if warning := monitor.Caution(a.env.Home, id); warning != "" {
		a.warnf("%s", warning)
	}
}
