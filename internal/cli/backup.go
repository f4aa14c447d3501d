package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/check"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/worker"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "backup PATH",
		Short:   "Copy the history to a file",
		Long:    "Copy the history of every project to a file, or under a dated name into a folder. It is safe\nwhile hooks run. An earlier backup at PATH is replaced, once the new one is whole.",
		Example: "  baton backup ~/backups/baton.db",
		Args:    takes(1, 1),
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
		Args:    takes(1, 1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if a.inAgent() {
				return onlyAPerson("replace the history")
			}
			if _, err := os.Stat(a.env.Expand(args[0])); err != nil {
				return fmt.Errorf("there is no backup to go back to: %w", err)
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
