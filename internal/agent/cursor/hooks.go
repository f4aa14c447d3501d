package cursor

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

const shellTool = "Shell"

// ParseHook implements [agent.Dialect].
func (Agent) ParseHook(payload []byte) (agent.Hook, bool) {
	in := gjson.ParseBytes(bytes.TrimPrefix(payload, []byte("\ufeff")))
	hook := agent.Hook{
		Event: in.Get("hook_event_name").Str, Session: cmp.Or(in.Get("conversation_id").Str, in.Get("session_id").Str),
		Transcript: in.Get("transcript_path").Str, Dir: cmp.Or(in.Get("workspace_roots.0").Str, in.Get("cwd").Str),
	}
	// On Windows a root is the path of a URL, as in /c:/work.
	if strings.Index(hook.Dir, ":/") == len("/c") {
		hook.Dir = filepath.FromSlash(strings.ToUpper(hook.Dir[1:2]) + hook.Dir[2:])
	}
	switch hook.Event {
	case "sessionStart":
		hook.Moment = session.Started
	case "beforeSubmitPrompt":
		hook.Moment, hook.Prompt = session.Prompted, in.Get("prompt").Str
	case "postToolUse", "postToolUseFailure":
		result := gjson.Parse(in.Get("tool_output").String())
		hook.Command = in.Get("tool_input.command").Str
		hook.Output = cmp.Or(result.Get("output").Str, strings.TrimSpace(result.Get("stdout").Str+"\n"+result.Get("stderr").Str), in.Get("error_message").Str)
		hook.Failed = hook.Event == "postToolUseFailure" || result.Get("exitCode").Int() != 0
		if in.Get("tool_name").Str == shellTool && !in.Get("is_interrupt").Bool() {
			hook.Moment = session.CommandRan
		}
	case "stop":
		hook.Moment, hook.Lags = session.TurnEnded, true
	case "sessionEnd":
		hook.Moment, hook.Lags = session.Ended, true
	}
	// Hooks run in Cursor's own folder, so that cannot stand in for a window with no workspace.
	return hook, hook.Moment != "" && hook.Session != "" && hook.Dir != ""
}

// Identify implements [agent.Identifier]. A payload names no transcript until there is one, and in some versions never.
func (Agent) Identify(env config.Env, hook *agent.Hook) {
	id := filepath.Base(hook.Session)
	hook.Transcript = cmp.Or(hook.Transcript, filepath.Join(transcriptsOf(env, hook.Dir), id, id+ending))
}

// HookReply implements [agent.Dialect]. It has no place for a notice.
func (Agent) HookReply(hook agent.Hook, context, _ string) []byte {
	return agent.JSONLine(struct {
		Continue bool   `json:"continue,omitempty"`
		Context  string `json:"additional_context,omitempty"`
	}{hook.Moment == session.Prompted, context})
}

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	return hooks.File{
		Agent: name, Path: filepath.Join(folder(env), "hooks.json"), AfterTool: []string{"postToolUse", "postToolUseFailure"},
		Layout: hooks.Layout{Lifecycle: []string{"sessionStart", "beforeSubmitPrompt", "stop", "sessionEnd"}, ShellTool: shellTool, Flat: true, PowerShell: true},
	}
}

// Server implements [agent.Installer].
func (Agent) Server(env config.Env) agent.Setting {
	return server.File{Agent: name, Path: filepath.Join(folder(env), "mcp.json"), Format: server.JSON{}}
}
