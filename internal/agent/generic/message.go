package generic

import (
	"strings"

	"github.com/baton/baton/session"
)

// Tool is the call that a tool's message is the result of.
type Tool struct {
	Name, Command string
	Edited        []string
	Failed        bool
}

// WithRole gives an event the kind and origin of a role. It reports false for one that the format does not have.
func WithRole(e session.Event, role string) (session.Event, bool) {
	switch strings.ToLower(role) {
	case "user", "human":
		e.Kind, e.Origin = session.Prompt, session.FromOwner
	case "assistant", "agent", "ai", "model", "bot":
		e.Kind, e.Origin = session.Reply, session.FromAssistant
	case "tool", "function", "system", "developer":
		e.Kind, e.Origin = session.Result, session.FromTool
	}
	return e, e.Kind != ""
}

// Events returns those of one message: itself unless it is empty, and before a result the call that it describes.
func Events(e session.Event, tool *Tool) []session.Event {
	if tool == nil || e.Kind != session.Result {
		if e.Text == "" {
			return nil
		}
		return []session.Event{e}
	}
	call := e
	call.ID, call.Identity = e.ID+".call", e.Identity+".call"
	call.Kind, call.Origin, call.Text = session.Call, session.FromAssistant, tool.Command
	call.Tool = &session.Tool{CallID: Name, Name: tool.Name, Files: append([]string(nil), tool.Edited...)}
	if tool.Command != "" {
		call.Tool.Action = session.Run
	} else if len(tool.Edited) > 0 {
		call.Tool.Action = session.Edit
	}
	if e.Tool = (&session.Tool{CallID: Name, Outcome: session.Succeeded}); tool.Failed {
		e.Tool.Outcome = session.Failed
	}
	return []session.Event{call, e}
}
