package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/retention"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

type stats struct {
	Sessions int                `json:"sessions"`
	Events   int                `json:"events"`
	Agents   []store.AgentStats `json:"agents"`
	// StoreBytes is the size of the whole store, whatever the scope.
	StoreBytes int64            `json:"store_bytes"`
	Ledger     spending         `json:"ledger"`
	Retention  retention.Status `json:"retention"`
}

func (a *app) statsCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "stats",
		Short:   "Count what is stored",
		Example: "  baton stats --all",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			return a.readIn(ctx, all, func(r store.Reader, scope store.Scope) (err error) {
				var s stats
				if s.Agents, err = r.Stats(ctx, scope); err != nil {
					return err
				}
				if s.Ledger, err = a.spending(); err != nil {
					return err
				}
				if s.StoreBytes, err = r.Size(ctx); err != nil {
					return err
				}
				keeper, _ := worker.Keeper(a.env) // the ledger has read the same settings
				if s.Retention, err = keeper.StatusOf(ctx, r, scope); err != nil {
					return err
				}
				var text strings.Builder
				table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
				fmt.Fprintln(table, "agent\tsessions\tsubagents\tevents\tsnapshots\tarchive\tlatest")
				for _, agent := range s.Agents {
					s.Sessions, s.Events = s.Sessions+agent.Sessions, s.Events+agent.Events
					fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%s\t%s\n", agent.Agent, agent.Sessions, agent.Subagents,
						agent.Events, agent.Snapshots, size(agent.ArchiveBytes), handoff.Age(agent.Latest, time.Now()))
				}
				if err := table.Flush(); err != nil {
					return err
				}
				fmt.Fprintf(&text, "The whole store is %s, in %s\n", size(s.StoreBytes), store.Place(a.env))
				return a.print(s, text.String()+retentionText(s.Retention, "")+s.Ledger.text())
			})
		}),
	}
	allFlag(cmd, &all)
	return cmd
}
