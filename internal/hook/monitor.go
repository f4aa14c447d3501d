package hook

import (
	"context"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/monitor"
	"github.com/baton/baton/session"
)

// guide returns what a chat is told at a prompt: its lessons, and the answer to a request of the owner's.
func (c *call) guide(ctx context.Context) (handoff.Injection, error) {
	host, _ := all.Host(c.key.Agent)
	warden, watched := host.(agent.Warden)
	if !watched {
		return handoff.Injection{}, nil
	}
	text := monitor.Lessons(c.env.Home, c.key.Agent, c.Chat.Conversation, c.began)
	request := monitor.RequestIn(c.Prompt)
	if request == "" || !c.FromOwner {
		return handoff.Injection{Context: text}, nil
	}
	private := c.Audience == session.OwnerOnly && !c.Unguarded
	answer, err := monitor.Monitor{Env: c.env}.Answer(ctx, request, warden, c.Chat, private, handoff.MostInjected-len(text)-1)
	return handoff.Injection{Context: strings.TrimSpace(text + "\n" + answer)}, err
}

// withSummary adds to a chat's handoff what its memory file has besides.
func (c *call) withSummary(told handoff.Injection) handoff.Injection {
	summary := monitor.Summary(c.env.Home, c.key.Agent, c.Chat.Conversation, told.Context, handoff.MostInjected-len(told.Context)-1)
	told.Context = strings.TrimSpace(told.Context + "\n" + summary)
	return told
}
