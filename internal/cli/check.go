package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	var repair bool
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Look for damage in the history, and repair it",
		Long: `Read the whole history, make again all that is derived from it, and compare. It exits with 1
if anything is damaged. With --repair it rebuilds what can be rebuilt, and names what is lost.`,
		Example: "  baton check\n  baton check --repair",
		Args:    takes(0, 0),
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
	tolerate(cmd, "all", "")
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
