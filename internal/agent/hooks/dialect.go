// Package hooks is the hook protocol and the settings layout that Claude Code
// introduced and other agents share.
package hooks

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/session"
)

// shellTool is what hooks call the tool that runs commands, in Codex too.
const shellTool = "Bash"

// Dialect implements [agent.Dialect].
type Dialect struct{}

// ParseHook implements [agent.Dialect].
func (Dialect) ParseHook(payload []byte) (agent.Hook, bool) {
	var hook agent.Hook
	var source, subagent, tool string
	var interrupted, borrowed bool
	gjson.ParseBytes(payload).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "hook_event_name":
			hook.Event = value.Str
		case "session_id":
			hook.Session = value.Str
		case "transcript_path":
			hook.Transcript = value.Str
		case "cwd":
			hook.Dir = value.Str
		case "prompt":
			hook.Prompt = value.Str
		case "source":
			source = value.Str
		case "conversation_id":
			borrowed = true
		case "agent_id":
			subagent = value.Str
		case "tool_name":
			tool = value.Str
		case "tool_input":
			hook.Command = value.Get("command").Str
		case "tool_response":
			hook.Output = commandOutput(value)
			interrupted = interrupted || value.IsObject() && value.Get("interrupted").Bool()
		case "error":
			hook.Output = value.Str
		case "is_interrupt":
			interrupted = interrupted || value.Bool()
		}
		return true
	})
	// Another agent has read this one's settings, and is running its hooks beside its own.
	if borrowed {
		return hook, false
	}
	hook.Moment = moment(hook.Event, source)
	if hook.Moment == session.CommandRan {
		hook.Failed = hook.Event == "PostToolUseFailure"
		return hook, hook.Session != "" && tool == shellTool && hook.Command != "" && !interrupted
	}
	hook.Output = "" // a turn that failed has an error too
	return hook, hook.Moment != "" && hook.Session != "" && subagent == ""
}

// commandOutput reads a response that is the output itself, or has its two streams.
func commandOutput(response gjson.Result) string {
	if !response.IsObject() {
		return response.Str
	}
	return strings.Trim(response.Get("stdout").Str+"\n"+response.Get("stderr").Str, "\n")
}

func moment(event, source string) session.Moment {
	switch event {
	case "SessionStart":
		switch source {
		case "resume", "fork":
			return session.Resumed
		case "compact":
			return session.Compacted
		}
		return session.Started
	case "UserPromptSubmit":
		return session.Prompted
	case "PostToolUse", "PostToolUseFailure":
		return session.CommandRan
	case "Stop", "StopFailure":
		return session.TurnEnded
	case "SessionEnd":
		return session.Ended
	}
	return ""
}

// reply must have no other members: Codex drops a reply with one it does not know.
type reply struct {
	Notice string   `json:"systemMessage,omitempty"`
	Output specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// HookReply implements [agent.Dialect].
func (Dialect) HookReply(hook agent.Hook, context, notice string) []byte {
	r := reply{Notice: notice}
	if context != "" {
		r.Output = specific{Event: hook.Event, Context: context}
	}
	return agent.JSONLine(r)
}
