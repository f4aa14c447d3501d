package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/setup"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check that capture works, and say how to mend it",
		Long:    "Check that capture works and the MCP server is registered for each agent, and say how\nto mend it. It exits with 1 if it finds a problem.",
		Example: "  baton doctor",
		Args:    takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			// Reading catches up with the hooks and migrates the store. Examine finds the cause of any failure.
			_ = worker.Read(ctx, a.env, func(error) {}, func(store.Reader) error { return nil })
			health := setup.Examine(ctx, a.env)
			if err := a.print(health, healthText(health, time.Now())); err != nil || health.OK {
				return err
			}
			return errReported
		}),
	}
}

func healthText(h setup.Health, now time.Time) string {
	var text strings.Builder
	list := func(problems []agent.Problem) {
		for _, p := range problems {
			fmt.Fprintf(&text, "  Problem: %s\n  To mend: %s\n", p.What, p.Fix)
		}
	}
	fmt.Fprintf(&text, "History: %s\n", h.Home)
	if h.Paused {
		text.WriteString("  Capture is paused. To start it again: baton resume\n")
	}
	if len(h.Only) > 0 {
		fmt.Fprintf(&text, "  Limited to: %s\n", strings.Join(h.Only, ", "))
	}
	text.WriteString(retentionText(h.Retention, "  "))
	list(h.Problems)
	if h.Sync != nil {
		text.WriteString("Sync:\n" + statusText(*h.Sync, "  ", now))
	}
	if h.Hub != nil {
		text.WriteString("Hub:\n" + teamText(*h.Hub, "  ", now))
	}
	if h.Model != nil {
		text.WriteString(modelHealthText(*h.Model, now))
		list(h.Model.Problems)
	}
	var absent []string
	for _, a := range h.Agents {
		switch {
		case !a.Present:
			absent = append(absent, a.Agent)
			continue
		case h.Paused && len(a.Problems) == 0:
			fmt.Fprintf(&text, "%s: connected; capture is paused\n", a.Agent)
		case !a.Works:
			fmt.Fprintf(&text, "%s: capture is not working\n", a.Agent)
		case a.LastHook.IsZero():
			fmt.Fprintf(&text, "%s: connected; no hook has fired yet\n", a.Agent)
		default:
			fmt.Fprintf(&text, "%s: capture works\n", a.Agent)
		}
		if !a.LastHook.IsZero() {
			fmt.Fprintf(&text, "  Last hook: %s\n", handoff.Age(a.LastHook, now))
		}
		if !a.LastRead.IsZero() {
			fmt.Fprintf(&text, "  Last capture: %s (%s, %s skipped)\n", handoff.Age(a.LastRead, now),
				handoff.Count(a.Transcripts, "transcript"), handoff.Count(a.SkippedLines, "line"))
		}
		if a.MCP {
			text.WriteString("  MCP server: registered\n")
		}
		list(a.Problems)
		for _, advice := range a.Advice {
			fmt.Fprintf(&text, "  Note: %s\n  Recommended: %s\n", advice.What, advice.Fix)
		}
	}
	if len(absent) == len(h.Agents) {
		text.WriteString("No agent was found, so nothing is captured. Install one, start it once, and run: baton init\n")
	}
	if len(absent) > 0 {
		fmt.Fprintf(&text, "Agents not found: %s\n", strings.Join(absent, ", "))
	}
	return text.String()
}

func modelHealthText(m setup.ModelHealth, now time.Time) string {
	text := "Model " + m.ID + ": "
	switch {
	case len(m.Problems) > 0:
		text += "failing; handoffs are written without it\n"
	case m.LastCall.IsZero():
		text += "chosen; no call lately\n"
	default:
		text += "works; last call " + handoff.Age(m.LastCall, now) + "\n"
	}
	if m.Waiting > 0 {
		text += "  Waiting for it: " + handoff.Count(m.Waiting, "session") + "\n"
	}
	if len(m.GivenUp) > 0 {
		text += fmt.Sprintf("  Given up on: %s. To try the latest again: baton close %s\n", handoff.Count(len(m.GivenUp), "session"), m.GivenUp[0])
	}
	return text
}
