package copilot

import (
	"cmp"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/jsonedit"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// ParseHook implements [agent.Dialect]. A payload does not name its event, but each has a member of its own.
func (Agent) ParseHook(payload []byte) (agent.Hook, bool) {
	in := gjson.ParseBytes(payload)
	hook := agent.Hook{Session: in.Get("sessionId").Str, Transcript: in.Get("transcriptPath").Str, Dir: in.Get("cwd").Str}
	parent := in.Get("parentAgentId").Str
	switch {
	case in.Get("toolResult").Exists():
		args := in.Get("toolArgs")
		if args.Type == gjson.String { // as older versions gave them
			args = gjson.Parse(args.Str)
		}
		status := statusOf(in.Get("toolResult.textResultForLlm").Str)
		hook.Session, hook.Command, hook.Output, hook.Failed = cmp.Or(parent, hook.Session), args.Get("command").Str, status.output, status.outcome == session.Failed
		if tool := in.Get("toolName").Str; tool == "bash" || tool == "powershell" {
			hook.Moment = session.CommandRan
		}
	case parent != "":
	case in.Get("source").Str == "resume":
		// Context from here would go in front of the old conversation.
		hook.Moment, hook.OpensAtPrompt = session.Resumed, true
	case in.Get("source").Exists():
		hook.Moment = session.Started
	case in.Get("prompt").Exists():
		hook.Moment, hook.Prompt = session.Prompted, in.Get("prompt").Str
	case in.Get("stopReason").Exists():
		hook.Moment, hook.Lags = session.TurnEnded, true
	case in.Get("reason").Exists():
		hook.Moment, hook.Lags = session.Ended, true
	}
	return hook, hook.Moment != "" && hook.Session != ""
}

// Identify implements [agent.Identifier]. Only the end of a turn names the transcript.
func (Agent) Identify(env config.Env, hook *agent.Hook) {
	hook.Transcript = cmp.Or(hook.Transcript, transcriptOf(env, hook.Session))
}

// HookReply implements [agent.Dialect]. It has no place for a notice.
func (Agent) HookReply(_ agent.Hook, context, _ string) []byte {
	return agent.JSONLine(struct {
		Context string `json:"additionalContext,omitempty"`
	}{context})
}

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	shell := "bash"
	if runtime.GOOS == "windows" {
		shell = "powershell"
	}
	return hooksFile{folder: folder(env), File: hooks.File{
		Agent: name, Path: filepath.Join(folder(env), "hooks", "baton.json"), AfterTool: []string{"postToolUse"},
		Layout: hooks.Layout{
			Lifecycle: []string{"sessionStart", "userPromptSubmitted", "agentStop", "sessionEnd"},
			ShellTool: shell, Flat: true, CommandKey: shell, TimeoutKey: "timeoutSec", PowerShell: true,
		},
	}}
}

// Server implements [agent.Installer]. Older versions refuse a server that does not list its tools.
func (Agent) Server(env config.Env) agent.Setting {
	return server.File{Agent: name, Path: filepath.Join(folder(env), "mcp-config.json"), Format: server.JSON{Type: "local", Also: `{"tools":["*"]}`}}
}

type hooksFile struct {
	hooks.File
	folder string
}

func (f hooksFile) Diagnose(baton agent.Command) []agent.Problem {
	problems := f.File.Diagnose(baton)
	for _, file := range []string{"settings.json", "config.json"} {
		path := filepath.Join(f.folder, file)
		settings, _ := jsonedit.Commented.Read(path) // baton needs neither
		if settings.Get("disableAllHooks").Bool() {
			problems = append(problems, agent.HooksOff("disableAllHooks", path))
		}
	}
	return problems
}
