package gemini

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// ParseHook implements [agent.Dialect]. Context from SessionStart is put in front of a
// scripted prompt, and a resume then drops the two together, so it waits for BeforeAgent.
func (Agent) ParseHook(payload []byte) (agent.Hook, bool) {
	in := gjson.ParseBytes(payload)
	hook := agent.Hook{
		Event: in.Get("hook_event_name").Str, Session: in.Get("session_id").Str,
		Transcript: in.Get("transcript_path").Str, Dir: in.Get("cwd").Str, OpensAtPrompt: true,
	}
	switch hook.Event {
	case "SessionStart":
		if hook.Moment = session.Started; in.Get("source").Str == "resume" {
			hook.Moment, hook.Transcript = session.Resumed, "" // it names a new file, which is not kept
		}
	case "BeforeAgent":
		hook.Moment, hook.Prompt = session.Prompted, typed(in.Get("prompt"))
	case "AfterTool":
		output, outcome := commandResult(unwrapped(textOf(in.Get("tool_response.llmContent"))))
		if in.Get("tool_name").Str == shellTool && outcome != session.Refused {
			hook.Moment, hook.Command, hook.Output, hook.Failed = session.CommandRan, in.Get("tool_input.command").Str, output, outcome == session.Failed
		}
	case "AfterAgent":
		hook.Moment = session.TurnEnded
	case "SessionEnd":
		hook.Moment = session.Ended
	}
	return hook, hook.Moment != "" && hook.Session != ""
}

// HookReply implements [agent.Dialect].
func (Agent) HookReply(hook agent.Hook, context, notice string) []byte {
	return hooks.Dialect{}.HookReply(hook, context, notice)
}

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	return hooksFile{hooks.File{Agent: name, Path: settingsFile(env), AfterTool: []string{"AfterTool"}, Layout: hooks.Layout{
		Lifecycle: []string{"SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"}, ShellTool: shellTool, Milliseconds: true, PowerShell: true,
	}}}
}

// Server implements [agent.Installer].
func (Agent) Server(env config.Env) agent.Setting {
	return server.File{Agent: name, Path: settingsFile(env), Format: server.JSON{}}
}

func settingsFile(env config.Env) string { return filepath.Join(folder(env), "settings.json") }

type hooksFile struct{ hooks.File }

func (f hooksFile) Diagnose(baton agent.Command) []agent.Problem {
	found, problems := f.Inspect(baton)
	isOurs := func(entry gjson.Result) bool {
		return slices.ContainsFunc(found.Handlers, func(h hooks.Handler) bool { return h.Command == entry.Str })
	}
	if found.Document.Get("hooksConfig.enabled").Type == gjson.False {
		problems = append(problems, agent.HooksOff("hooksConfig.enabled", f.Path))
	}
	if slices.ContainsFunc(found.Document.Get("hooksConfig.disabled").Array(), isOurs) {
		problems = append(problems, agent.Problem{What: "baton's hooks are turned off", Fix: "take them out of hooksConfig.disabled in " + f.Path})
	}
	return problems
}
