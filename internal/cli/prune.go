package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/retention"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

func (a *app) pruneCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Apply the retention settings now",
		Long: `Take the events of old sessions out of the archive, as [retention] in config.toml says. Their
summaries stay. With those settings on, baton does this by itself after a turn or an import.`,
		Example: "  baton prune --dry-run",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			k, err := worker.Keeper(a.env)
			result := retention.Result{Sessions: []retention.Expiry{}}
			switch {
			case err != nil:
				return err
			case !k.Settings.On():
				return a.print(result, fmt.Sprintf("All is kept for good. To change that, set days or max_mb under [retention] in %s\n", a.env.SettingsFile))
			case dryRun:
				return a.read(ctx, func(r store.Reader) error {
					if result, err = k.Preview(ctx, r); err != nil {
						return err
					}
					return a.print(result, previewText(result, k))
				})
			}
			a.catchUp(ctx)
			if result, err = worker.Prune(ctx, a.env, true); err != nil {
				return err
			}
			return a.print(result, cmp.Or(prunedText(result), "Nothing is due to go.\n"))
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list what would go, and change nothing")
	return cmd
}

func previewText(r retention.Result, k retention.Keeper) string {
	if len(r.Sessions) == 0 {
		return "Nothing is due to go.\n"
	}
	text := fmt.Sprintf("The events of %s would go:\n", handoff.Count(len(r.Sessions), "session"))
	for _, s := range r.Sessions {
		text += fmt.Sprintf("  %s  %s %s\n", s.Ended.Local().Format(time.DateOnly), s.Agent, s.Ref)
	}
	if k.Settings.Excess(r.Before) > 0 {
		text += "The next oldest follow, if the store is then still above its cap.\n"
	}
	return text
}

const overCapText = "The store is above its cap all the same: the rest is summaries, memories, running sessions and what handoffs cite.\n"

func prunedText(r retention.Result) (text string) {
	if len(r.Sessions) > 0 {
		text = fmt.Sprintf("Retention removed the events of %s, and kept the summaries. The store went from %s to %s.\n",
			handoff.Count(len(r.Sessions), "session"), size(r.Before), size(r.After))
	}
	if r.OverCap {
		text += overCapText
	}
	return text
}

// pruneAfter applies the retention settings to what an import has brought in. The import stands if that fails.
func (a *app) pruneAfter(ctx context.Context, events int) {
	result, err := worker.Prune(ctx, a.env, events > 0)
	if err != nil {
		a.warnf("%v", err)
	}
	for line := range strings.Lines(prunedText(result)) {
		a.warnf("%s", strings.TrimSpace(line))
	}
}

// retentionText is empty while retention is off and nothing is gone.
func retentionText(s retention.Status, indent string) (text string) {
	var limits []string
	if s.Days > 0 {
		limits = append(limits, "for "+handoff.Count(s.Days, "day"))
	}
	if s.MaxMB > 0 {
		limits = append(limits, fmt.Sprintf("while the store is under %g MB", s.MaxMB))
	}
	if len(limits) > 0 {
		text = indent + "Retention: events are kept " + listed(limits) + ".\n"
	}
	return text + goneText(s.Gone, indent)
}

func goneText(g store.Gone, indent string) string {
	if g.Sessions == 0 {
		return ""
	}
	return fmt.Sprintf("%sEvents of %s are no longer in the archive: %s.\n", indent, handoff.Count(g.Sessions, "session"), g.Why())
}
