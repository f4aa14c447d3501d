package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/memory"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

type rememberInput struct {
	Text   string `json:"text"`
	Kind   string `json:"kind,omitempty" jsonschema:"fact|decision|preference"`
	Global bool   `json:"global,omitempty" jsonschema:"for all projects"`
}

func (s *Server) remember(ctx context.Context, req *sdk.CallToolRequest, in rememberInput) (text string, err error) {
	err = s.amend(ctx, req, func(tx *store.Tx, caller session.Key) error {
		m := session.Memory{Text: in.Text, Kind: session.MemoryKind(in.Kind), Audience: s.Audience, Author: s.clientName(req)}
		if !in.Global {
			m.Project = project.Locate(s.Dir).Key
		}
		outcome, err := memory.ProposeFrom(ctx, tx, caller, m, time.Now())
		text = outcome.Verdict()
		return err
	})
	return text, err
}

// hide takes a line that the user has called wrong out of handoffs.
func (s *Server) hide(ctx context.Context, req *sdk.CallToolRequest, words string) (text string, err error) {
	err = s.amend(ctx, req, func(tx *store.Tx, _ session.Key) error {
		p := project.Locate(s.Dir)
		scope, err := tx.ScopeOf(ctx, p.Checkout(), p.Keys())
		if err != nil {
			return err
		}
		scope.Audience = s.Audience
		strike, err := memory.Hide(ctx, tx, scope, words, s.clientName(req), time.Now())
		text = session.Fence(memory.StrikeText(strike))
		return err
	})
	return text, err
}

// amend changes the store on behalf of the client's session, whose key is empty if hooks know of none.
func (s *Server) amend(ctx context.Context, req *sdk.CallToolRequest, change func(*store.Tx, session.Key) error) error {
	if s.Audience == session.Unknown {
		return errors.New("this server cannot tell who is asking, so it keeps nothing")
	}
	var caller store.Record
	if _, err := s.read(ctx, func(r store.Reader, _ config.Policy) (_ string, err error) {
		caller, err = s.caller(ctx, r, req)
		return "", err
	}); err != nil {
		return err
	}
	return worker.Amend(ctx, s.Env, caller.Key, func(tx *store.Tx) error { return change(tx, caller.Key) })
}

// clientName returns the agent that is served, or else what the client calls itself.
func (s *Server) clientName(req *sdk.CallToolRequest) string {
	name := s.Agent
	if info := req.ClientInfo(); info != nil {
		name = cmp.Or(name, info.Name)
	}
	return cmp.Or(name, "mcp")
}
