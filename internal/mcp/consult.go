package mcp

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/consult"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

type consultInput struct {
	Question  string `json:"question"`
	SessionID string `json:"session_id,omitempty" jsonschema:"continues that conversation"`
	Context   string `json:"context,omitempty" jsonschema:"code or facts that the adviser should see"`
	Role      string `json:"role,omitempty"`
}

// addConsult lists session_consult where consulting is set up, so that nobody else pays for its definition.
func (s *Server) addConsult(server *sdk.Server) {
	if s.Role == "" && !consult.IsSetUp(s.Env) || s.Audience == session.Unknown {
		return
	}
	panel := worker.Panel(s.Env, s.Dir)
	panel.Audience, panel.Asker = s.Audience, session.FromAssistant
	roles, _ := panel.Roles() // a call says what is wrong with them
	var names []string
	for _, role := range roles {
		if *role.Enabled {
			names = append(names, role.Name)
		}
	}
	description := "Ask an adviser model that knows this project. Roles: " + strings.Join(names, ", ") + "."
	if s.Role != "" {
		description += " The default is " + s.Role + "."
	}
	tool := &sdk.Tool{Name: "session_consult", Description: description, Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false)}}
	// With no content of its own, a result has the answer both as structured content and as JSON text.
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in consultInput) (*sdk.CallToolResult, consult.Answer, error) {
		answer, err := guarded(func() (consult.Answer, error) {
			return panel.Ask(ctx, consult.Question{Text: in.Question, Context: in.Context, Session: in.SessionID, Role: cmp.Or(in.Role, s.Role)})
		})
		return nil, answer, err
	})
}
