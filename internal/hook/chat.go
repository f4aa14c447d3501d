package hook

import (
	"context"
	"errors"
	"os"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

func (c *call) inChat() bool { return c.Chat.Conversation != "" }

// forOthers reports whether an assistant has started this agent for someone who may not be the owner.
func (c *call) forOthers() bool { return all.Audience(c.env.Getenv) != session.OwnerOnly }

// tellChat returns what a conversation's session is told. That is its handoff, whenever
// the model lacks it. News, past mistakes and plain copies belong to folders.
func (c *call) tellChat(ctx context.Context) (handoff.Injection, error) {
	unattended := c.Chat.Type == session.CronChat || c.Chat.Type == session.SubagentChat
	if c.Moment == session.Prompted && !unattended {
		return c.guide(ctx)
	}
	if !c.isStart() || unattended || c.Audience == "" || c.Audience == session.Unknown {
		return handoff.Injection{}, nil
	}
	a, err := c.inquire(ctx, hearing{})
	if err != nil {
		return handoff.Injection{}, err
	}
	return a.Injection, nil
}

func (c *call) askChat(ctx context.Context, r store.Reader, peek ingest.Peek) (told handoff.Injection, err error) {
	conversation := handoff.Conversation{Agent: c.key.Agent, Chat: c.Chat, Audience: c.Audience, Unguarded: c.Unguarded}
	// A session whose transcript was put away keeps its id, and shows no reset until it is written to again.
	if _, err := os.Stat(c.Transcript); c.Moment == session.Started && c.Transcript != "" && errors.Is(err, os.ErrNotExist) {
		conversation.Afresh = true
	}
	if c.Audience == session.OwnerOnly {
		if conversation.Workspace, err = handoff.Open(ctx, r, c.project, peek); err != nil {
			return told, err
		}
	}
	desk, err := handoff.OpenChat(ctx, r, conversation, c.key, peek)
	if err != nil || desk.View.Scope.Audience == session.Unknown {
		return told, err
	}
	told, err = desk.AtStart(ctx)
	return c.withSummary(told), err
}
