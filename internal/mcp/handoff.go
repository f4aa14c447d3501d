package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/ingest"
	"github.com/baton/baton/internal/spool"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/why"
	"github.com/baton/baton/session"
)

// freshness is how long a call may spend on unread transcripts and git.
const freshness = 10 * time.Second

type handoffInput struct {
	View   string `json:"view,omitempty" jsonschema:"wip: unfinished work everywhere; reply: another agent's last reply, whole"`
	Branch string `json:"branch,omitempty" jsonschema:"commas combine several"`
	Why    string `json:"why,omitempty" jsonschema:"PATH[:LINE] or commit: who changed it and why"`
	Agent  string `json:"agent,omitempty"`
	Page   int    `json:"page,omitempty"`
}

// isPlain reports whether the handoff itself is asked for, and no other view.
func (in handoffInput) isPlain() bool { return in.Why == "" && cmp.Or(in.View, "handoff") == "handoff" }

func (in handoffInput) page(text string) (string, error) {
	return paged(cmp.Or(text, "Nothing is recorded."), in.Page)
}

func (s *Server) handoff(ctx context.Context, req *sdk.CallToolRequest, in handoffInput) (string, error) {
	return s.read(ctx, func(r store.Reader, policy config.Policy) (string, error) {
		desk, err := s.desk(ctx, r, policy)
		if err != nil {
			return "", err
		}
		if caller, err := s.caller(ctx, r, req); err != nil {
			return "", err
		} else if desk.Self = caller.Key; caller.Row == 0 {
			desk.Self = s.ownSession()
		}
		text, err := view(ctx, desk, in)
		if err != nil {
			return "", err
		}
		if text, err = in.page(text); err == nil && in.isPlain() {
			s.recordTold(ctx, desk, text)
		}
		return text, err
	})
}

// recordTold puts on record that the client's session, if that is known, was given a handoff. The answer does not depend on it.
func (s *Server) recordTold(ctx context.Context, desk *handoff.Desk, text string) {
	if era, err := desk.View.Era(ctx); err == nil && desk.Self.ID != "" && s.Audience == session.OwnerOnly {
		told := spool.Told{Occasion: session.OnRequest, Text: text, Era: int64(era)}
		_ = spool.Add(s.Env.Home, spool.Entry{Time: time.Now(), Session: desk.Self, Dir: s.Dir, Told: told})
	}
}

func view(ctx context.Context, desk *handoff.Desk, in handoffInput) (string, error) {
	branch := cmp.Or(in.Branch, desk.Project.Branch())
	switch {
	case in.Why != "":
		answer, err := why.Explain(ctx, desk.View.Reader, desk.View.Scope, desk.Project, desk.Dir, in.Why, why.DefaultLimit)
		return answer.Text, err
	case in.View == "why":
		return "", errors.New("give the path or the commit as why")
	case in.View == "wip":
		work, err := desk.WIP(ctx)
		return work.Text, err
	case in.View == "reply":
		reply, err := desk.LastReply(ctx, branch, all.FullName(in.Agent))
		return reply.Text, err
	case in.isPlain():
		h, err := desk.Branches(ctx, []string{branch}, handoff.Cap)
		return h.Text, err
	}
	return "", fmt.Errorf("%q is not a view: leave it out, or give wip or reply", in.View)
}

func (s *Server) desk(ctx context.Context, r store.Reader, policy config.Policy) (*handoff.Desk, error) {
	return handoff.OpenFor(ctx, r, s.Audience, ingest.Peek{Env: s.Env, Policy: policy, Dir: s.Dir, Until: time.Now().Add(freshness)})
}
