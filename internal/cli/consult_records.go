package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/session"
)

func (a *app) rolesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "roles",
		Short:   "List the advisers and their models",
		Example: "  baton consult roles",
		Args:    takes(0, 0),
		RunE: a.atPanel(func(_ context.Context, panel consult.Panel, _ []string) error {
			roles, err := panel.Roles()
			if err != nil {
				return err
			}
			var table strings.Builder
			for _, role := range roles {
				if !*role.Enabled {
					role.Model = "(disabled)"
				}
				fmt.Fprintf(&table, "%s\t%s\t%s\n", role.Name, role.Model, strings.Join(role.Responsibilities, ", "))
			}
			return a.print(struct {
				Roles []consult.Role `json:"roles"`
			}{roles}, aligned(table.String()))
		}),
	}
}

type consultationLine struct {
	ID        string    `json:"session_id"`
	Role      string    `json:"role"`
	TurnCount int       `json:"turn_count"`
	Active    time.Time `json:"active"`
	Question  string    `json:"question"`
}

func (a *app) consultListCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the sessions that can be continued",
		Example: "  baton consult list --all",
		Args:    takes(0, 0),
		RunE: a.atPanel(func(ctx context.Context, panel consult.Panel, _ []string) error {
			if err := a.checkReach(all); err != nil {
				return err
			}
			live, err := panel.List(ctx, all)
			if err != nil {
				return err
			}
			lines, text := []consultationLine{}, ""
			for _, c := range live {
				line := consultationLine{c.ID, c.Turns[len(c.Turns)-1].Role, len(c.Turns), c.Active, prose.Clip(c.Turns[0].Question, 80)}
				lines = append(lines, line)
				text += fmt.Sprintf("%s  %s, %s: %s\n", c.ID, handoff.Count(line.TurnCount, "turn"), handoff.Age(c.Active, time.Now()), line.Question)
			}
			if len(lines) == 0 && !a.json {
				a.warnf("no session is open; baton log lists those that have ended")
			}
			return a.printHistory(struct {
				Sessions []consultationLine `json:"sessions"`
			}{lines}, text)
		}),
	}
	allFlag(cmd, &all)
	return cmd
}

func (a *app) consultShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show SESSION",
		Short:   "Show a session's turns",
		Example: "  baton consult show cto_1767225600_4711",
		Args:    takes(1, 1),
		RunE: a.atPanel(func(ctx context.Context, panel consult.Panel, args []string) error {
			c, err := panel.Show(ctx, args[0])
			if err != nil {
				return err
			}
			return a.printHistory(c, turnsText(c))
		}),
	}
}

func (a *app) consultEndCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "end SESSION",
		Short:   "End a session, show its turns and move it to the archive",
		Example: "  baton consult end cto_1767225600_4711",
		Args:    takes(1, 1),
		RunE: a.atPanel(func(ctx context.Context, panel consult.Panel, args []string) error {
			ended, err := panel.End(ctx, args[0])
			if err != nil {
				return err
			}
			if !ended.Archived {
				a.warnf("what was said while capture was off is not archived")
			}
			return a.printHistory(ended, turnsText(ended.Consultation))
		}),
	}
}

func turnsText(c session.Consultation) string {
	var turns []string
	for i, t := range c.Turns {
		turns = append(turns, fmt.Sprintf("## %d. %s (%s)\n> %s\n\n%s\n", i+1, t.Role, t.Model, strings.ReplaceAll(t.Asked(), "\n", "\n> "), t.Response))
	}
	return strings.Join(turns, "\n")
}

func (a *app) decideCommand() *cobra.Command {
	var m session.Memo
	cmd := &cobra.Command{
		Use:     "decide ROLE DECISION",
		Short:   "Record a decision, which the role is told of from then on",
		Example: `  baton consult decide cto "Queue jobs in Postgres" --mode collaborative`,
		Args:    takes(2, many),
		RunE: a.atPanel(func(ctx context.Context, panel consult.Panel, args []string) (err error) {
			m.Role, m.Subject = args[0], strings.Join(args[1:], " ")
			if m, err = panel.Decide(ctx, m); err != nil {
				return err
			}
			return a.print(m, fmt.Sprintf("Recorded for %s: %s, %s.\n", m.Role, m.Status, m.Mode))
		}),
	}
	cmd.Flags().StringVar(&m.Status, "status", "", "such as pending, rejected or escalated (default approved)")
	cmd.Flags().StringVar(&m.Mode, "mode", "", "autonomous (the default), collaborative, hierarchical or human-in-the-loop")
	return cmd
}

func (a *app) sendCommand() *cobra.Command {
	var m session.Memo
	cmd := &cobra.Command{
		Use:     "send FROM TO SUBJECT [BODY]",
		Short:   "Send a message between roles, which both are told of from then on",
		Example: `  baton consult send ceo cto "Hosting costs" "Can we halve them by June?"`,
		Args:    takes(3, 4),
		RunE: a.atPanel(func(ctx context.Context, panel consult.Panel, args []string) (err error) {
			m.Role, m.To, m.Subject, m.Body = args[0], args[1], args[2], strings.Join(args[3:], "")
			if m, err = panel.Send(ctx, m); err != nil {
				return err
			}
			return a.print(m, fmt.Sprintf("Sent a %s from %s to %s.\n", m.Type, m.Role, m.To))
		}),
	}
	cmd.Flags().StringVar(&m.Type, "type", "", "request (the default) or response")
	return cmd
}
