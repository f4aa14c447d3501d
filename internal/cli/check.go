package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/check"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

func (a *app) checkCommand() *cobra.Command {
	var repair, all bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Look for damage in the history, and repair it",
		Long: `Read the whole history, make again all that is derived from it, and compare. It exits with 1
if anything is damaged. With --repair it rebuilds what can be rebuilt, and names what is lost.`,
		Example: "  baton check\n  baton check --repair",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) (err error) {
			var report check.Report
			if repair {
				report, err = a.repair(ctx)
			} else {
				report, err = check.Examine(ctx, a.env)
			}
			// A repair that has stopped halfway still says what it did.
			if err != nil && len(report.Repaired)+len(report.Lost) == 0 {
				return err
			}
			ingest.CleanAll(&report)
			if err = errors.Join(err, a.print(report, checkText(report, repair))); err == nil && !report.OK {
				return errReported
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "rebuild what can be rebuilt, and name the rest")
	cmd.Flags().BoolVar(&all, "all", false, "has no effect: a check covers every project")
	return cmd
}

func (a *app) repair(ctx context.Context) (report check.Report, err error) {
	err = worker.WithRepairer(ctx, a.env, func(r check.Repairer) (err error) {
		report, err = r.Do(ctx)
		return err
	})
	return report, err
}

// repairToErase repairs the damage that an erasure has met, and tells of it on stderr.
func (a *app) repairToErase(ctx context.Context) error {
	report, err := a.repair(ctx)
	ingest.CleanAll(&report)
	report.Kept = "" // the erasure that follows takes it
	return cmp.Or(err, show(a.stderr, checkText(report, true)))
}

func checkText(r check.Report, repaired bool) string {
	var text strings.Builder
	list := func(heading string, problems []check.Problem) {
		if len(problems) > 0 {
			text.WriteString(heading + ":\n")
		}
		for _, p := range problems {
			fmt.Fprintf(&text, "  %s: %s\n", strings.TrimSpace(string(p.Part)+" "+p.Ref), p.What)
			if p.Outcome != "" {
				fmt.Fprintf(&text, "    → %s\n", p.Outcome)
			}
		}
	}
	list("Repaired", r.Repaired)
	list("Lost", r.Lost)
	list("Damaged", r.Problems)
	text.WriteString(keptText(r.Kept))
	counts := handoff.Count(r.Events, "event") + " of " + handoff.Count(r.Sessions, "session")
	switch {
	case len(r.Problems) > 0 && repaired:
		text.WriteString("That could not be repaired. If you have a backup: baton restore PATH\n")
	case len(r.Problems) > 0:
		text.WriteString("To repair it: baton check --repair\n")
	case len(r.Lost) > 0:
		text.WriteString("The rest is sound: " + counts + ". If you have a backup with what is lost: baton restore PATH\n")
	default:
		text.WriteString("All is sound: " + counts + ".\n" + goneText(r.Gone, ""))
	}
	return text.String()
}

func (a *app) warnOfSpool() {
	if damaged, _ := spool.Damaged(a.env.Home); len(damaged) > 0 { // catching up meets the same error
		a.warnf("an entry of the spool is damaged, so a turn may be missing; run: baton check --repair")
	}
}

func keptText(path string) string {
	if path == "" {
		return ""
	}
	return fmt.Sprintf("The store as it was is %s, for %d days or until something is forgotten.\n", path, store.BackupDays)
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "backup PATH",
		Short:   "Copy the history to a file",
		Long:    "Copy the history of every project to a file, or under a dated name into a folder. It is safe\nwhile hooks run. An earlier backup at PATH is replaced, once the new one is whole.",
		Example: "  baton backup ~/backups/baton.db",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := a.checkReach(true); err != nil {
				return err
			} else if args[0] == "" {
				return wrongCall("give the path of a file or a folder")
			}
			path, err := worker.Backup(ctx, a.env, a.env.Expand(args[0]), a.warnBehind)
			if err != nil {
				return err
			}
			info, err := os.Stat(path)
			if err != nil {
				return err
			}
			return a.print(struct {
				Path  string `json:"path"`
				Bytes int64  `json:"bytes"`
			}{path, info.Size()}, fmt.Sprintf("Backed up %s to %s\nTo go back to it: baton restore %[2]s\n", size(info.Size()), path))
		}),
	}
}

func (a *app) restoreCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "restore PATH",
		Short:   "Go back to a backup",
		Long:    "Put a backup in the place of the history. What has been forgotten since stays forgotten, and\nthe transcripts that the backup knows are read up to today.",
		Example: "  baton restore ~/backups/baton.db",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if a.inAgent() {
				return errors.New("only a person can replace the history; run this in a terminal")
			}
			if err := a.confirm(fmt.Sprintf("Replace the history in %s by %s?", a.env.Home, args[0]), yes); err != nil {
				return err
			}
			return worker.WithRepairer(ctx, a.env, func(r check.Repairer) error { return a.restore(ctx, r, args[0]) })
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return cmd
}

func (a *app) restore(ctx context.Context, r check.Repairer, path string) error {
	kept, err := r.Restore(ctx, a.env.Expand(path))
	if err != nil {
		return err
	}
	// The backup may have been made of a store that was damaged already.
	report, err := r.Do(ctx)
	ingest.CleanAll(&report)
	text := "Restored. For the sessions that began after the backup: baton import\n" + keptText(kept)
	if !report.OK && err == nil || len(report.Repaired) > 0 {
		text += "The backup was damaged.\n" + checkText(report, true)
	}
	if err = errors.Join(err, a.print(struct {
		Restored string       `json:"restored"`
		Kept     string       `json:"kept,omitempty"`
		Check    check.Report `json:"check"`
	}{path, kept, report}, text)); err == nil && !report.OK {
		return errReported
	}
	return err
}
