package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/mcp"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

func (a *app) mcpCommand() *cobra.Command {
	var home, agent, audience, role string
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the history to an agent over MCP",
		Example: "  claude mcp add baton -- baton mcp",
		Args:    takes(0, 0),
		PreRun: func(*cobra.Command, []string) {
			if home != "" {
				a.getenv = config.WithHome(a.getenv, home)
			}
		},
		RunE: a.run(func(ctx context.Context, _ []string) error {
			_, dir, err := here()
			if err != nil {
				return err
			}
			server := mcp.Server{Env: a.env, Dir: dir, Agent: agent, Audience: a.mcpAudience(agent, session.Audience(audience)), Version: version()}
			if role != "" {
				adviser, err := worker.Panel(a.env, dir).Role(role)
				if server.Role = adviser.Name; err != nil {
					return wrongCall("--role: %v", err)
				}
			}
			return server.Serve(ctx, a.stdin, a.stdout)
		}),
	}
	cmd.Flags().StringVar(&home, "home", "", "stands for BATON_HOME, which some clients do not pass on")
	cmd.Flags().StringVar(&agent, "agent", "", "the agent that is served, if baton has hooks in it")
	cmd.Flags().StringVar(&audience, "audience", "", "whose conversation this is, if not the owner's; others see only what was said with them")
	cmd.Flags().StringVar(&role, "role", "", "list session_consult, and have this adviser answer unless another is named")
	return cmd
}

// mcpAudience returns who a server is for. The flag cannot widen what a chat's shell may see, and without
// it a chat agent's one server, which all of its conversations share, is for nobody in particular.
func (a *app) mcpAudience(agentName string, flag session.Audience) session.Audience {
	if audience := a.audience(); audience != session.OwnerOnly {
		return audience
	}
	if host, _ := all.Host(agentName); flag == "" && agent.IsAssistant(host) {
		return session.Unknown
	}
	return cmp.Or(flag, session.OwnerOnly)
}
