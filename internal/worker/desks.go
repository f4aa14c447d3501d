package worker

import (
	"cmp"
	"context"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/search"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/session"
)

// ChatDesk returns the desk at which a fresh session would start in the conversation that last was part of.
func ChatDesk(ctx context.Context, r store.Reader, env config.Env, last store.Record, audience session.Audience) (*handoff.Desk, error) {
	policy, err := config.LoadPolicy(env)
	if err != nil {
		return nil, err
	}
	conversation := handoff.Conversation{Agent: last.Agent, Chat: last.Chat, Audience: audience}
	return handoff.OpenChat(ctx, r, conversation, session.Key{}, ingest.Peek{Env: env, Policy: policy, Until: time.Now().Add(time.Minute)})
}

// Brief returns what an agent is told to take up a piece of work. ref is a branch
// of the desk's project, or else a session within reach; "" is the branch that is checked out.
func Brief(ctx context.Context, desk *handoff.Desk, reach store.Scope, ref string) (handoff.Briefing, error) {
	if ref == "" {
		return desk.BriefOnBranch(ctx, desk.Project.Branch())
	}
	works, err := desk.View.Works(ctx, store.WorkQuery{Branches: []string{ref}, Limit: 1})
	if err != nil {
		return handoff.Briefing{}, err
	} else if len(works) > 0 || desk.Project.BranchTip(ref) != "" {
		return desk.BriefOnBranch(ctx, ref)
	}
	target, err := search.Resolve(ctx, desk.View.Reader, reach, ref)
	if err != nil {
		return handoff.Briefing{}, err
	}
	key := target.Session.Key
	key.ID = cmp.Or(target.Session.Parent, key.ID) // a subagent's work is its parent's
	return desk.BriefOnSession(ctx, key)
}
