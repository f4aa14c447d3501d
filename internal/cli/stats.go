package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/model"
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
		Args:    takes(0, 0),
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
				var table strings.Builder
				fmt.Fprintln(&table, "agent\tsessions\tsubagents\tevents\tsnapshots\tarchive\tlatest")
				for _, agent := range s.Agents {
					s.Sessions, s.Events = s.Sessions+agent.Sessions, s.Events+agent.Events
					fmt.Fprintf(&table, "%s\t%d\t%d\t%d\t%d\t%s\t%s\n", agent.Agent, agent.Sessions, agent.Subagents,
						agent.Events, agent.Snapshots, size(agent.ArchiveBytes), handoff.Age(agent.Latest, time.Now()))
				}
				if len(s.Agents) > 0 {
					text.WriteString(aligned(table.String()))
				} else {
					a.sayNoSessions(all, "stats")
				}
				fmt.Fprintf(&text, "The whole store is %s, in %s\n", size(s.StoreBytes), store.Place(a.env))
				return a.print(s, text.String()+retentionText(s.Retention, "")+s.Ledger.text())
			})
		}),
	}
	allFlag(cmd, &all)
	return cmd
}

// spending is the ledger's part of stats. It covers every project.
type spending struct {
	Model       string      `json:"model"`
	TokensToday int         `json:"tokens_today"`
	DailyTokens int         `json:"daily_tokens"`
	Uses        []model.Use `json:"uses"`
}

func (a *app) spending() (spending, error) {
	settings, err := config.LoadSettings(a.env)
	if err != nil {
		a.warnf("%v", err) // the ledger can be read all the same
	}
	calls, err := model.Calls(a.env.Home, time.Time{})
	return spending{model.Choice(a.env, settings.Model), model.SpentOn(time.Now(), calls), settings.Model.DailyTokens, model.Uses(calls)}, err
}

func (s spending) text() string {
	if s.Model == "" && len(s.Uses) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nModel: %s. Tokens today: %d of %d.\n", cmp.Or(s.Model, "none"), s.TokensToday, s.DailyTokens)
	var table strings.Builder
	for i, u := range s.Uses {
		if i == 0 {
			fmt.Fprintln(&table, "model\tfor\tcalls\tfailed\ttokens in\ttokens out\tmean in\tmean time")
		}
		fmt.Fprintf(&table, "%s\t%s\t%d\t%d\t%d\t%d\t%d\t%.1f s\n", u.Model, strings.TrimSpace(u.Purpose+" "+u.Role), u.Calls, u.Failed,
			u.InputTokens, u.OutputTokens, u.MeanInputTokens, float64(u.MeanMillis)/1000)
	}
	text.WriteString(aligned(table.String()))
	return text.String()
}
