package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// audience returns who the command runs for: the owner, but in the shell of an assistant that others talk to.
func (a *app) audience() session.Audience { return ingest.CleanID(all.Audience(a.getenv)) }

// checkAudience leaves to others than the owner only the commands that heed an audience.
func (a *app) checkAudience(cmd *cobra.Command) error {
	audience := a.audience()
	switch {
	case audience == session.OwnerOnly, slices.Contains([]string{"mcp", "version", "worker"}, cmd.Name()):
		return nil
	case audience == session.Unknown:
		return errors.New("this shell belongs to a chat, and baton cannot tell who is asking, so it shows nothing; the owner can run the command in a terminal")
	case slices.Contains([]string{"search", "show", "log"}, cmd.Name()):
		return nil
	}
	return fmt.Errorf("%s is for the owner; in this chat, search, show and log give what was said in it", cmd.CommandPath())
}

// conversationHandoff prints what a fresh session of a conversation would be told, to all of its audiences.
func (a *app) conversationHandoff(ctx context.Context, f handoffFlags) error {
	policy, err := config.LoadPolicy(a.env)
	if err != nil {
		return err
	}
	return a.readIn(ctx, true, func(r store.Reader, scope store.Scope) error {
		last, err := r.LastOfConversation(ctx, scope, f.conversation)
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("no conversation is called %q; baton log --all --json has each session's", f.conversation)
		} else if err != nil {
			return err
		}
		conversation := handoff.Conversation{Agent: last.Agent, Chat: last.Chat, Audience: scope.Audience}
		desk, err := handoff.OpenChat(ctx, r, conversation, session.Key{}, ingest.Peek{Env: a.env, Policy: policy, Until: time.Now().Add(time.Minute)})
		if err != nil {
			return err
		}
		h, err := desk.Branch(ctx, "", f.room())
		if err != nil {
			return err
		}
		return a.printHistory(h, h.Text)
	})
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
