package codex

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// notification reads the user's view.
func (p *parser) notification(payload gjson.Result) {
	switch payload.Get("type").Str {
	case "task_started":
		p.startTurn(payload.Get("turn_id").Str)
	case "item_completed":
		p.item(payload.Get("item"))
	case "user_message":
		if !p.Paginated {
			p.prompt("", payload.Get("message").Str)
		}
	case "agent_message":
		if !p.Paginated {
			p.reply("", payload.Get("message").Str, payload.Get("phase").Str)
		}
	case "exec_command_end":
		p.commandEnd(payload)
	case "task_complete":
		p.failure(payload.Get("error.message").Str)
	case "error":
		p.failure(payload.Get("message").Str)
	case "turn_aborted":
		p.add("", session.Event{Kind: session.Interrupt, Origin: session.FromOwner, Text: payload.Get("reason").Str})
	case "thread_rolled_back":
		const mostTurns = 1000
		for range min(payload.Get("num_turns").Int(), mostTurns) {
			p.add("", session.Event{Kind: session.Rewind, Origin: session.FromOwner})
		}
	case "thread_name_updated":
		p.part().Session.Title = payload.Get("thread_name").Str
	}
}

func (p *parser) item(item gjson.Result) {
	id, kind := item.Get("id").Str, item.Get("type").Str
	switch {
	case kind == "Plan":
		p.add(id, session.Event{Kind: session.Plan, Origin: session.FromAssistant, Text: item.Get("text").Str})
	case !p.Paginated:
	case kind == "UserMessage":
		p.prompt(id, jsonl.Text(item.Get("content")))
	case kind == "AgentMessage":
		p.reply(id, jsonl.Text(item.Get("content")), item.Get("phase").Str)
	default:
		p.toolItem(id, kind, item)
	}
}

func (p *parser) bareMessage(message gjson.Result) {
	text := jsonl.Text(message.Get("content"))
	switch message.Get("role").Str {
	case "assistant":
		p.reply(message.Get("id").Str, text, "")
	case "user":
		if environment, ok := jsonl.Between(text, "environment_context"); ok {
			dir, _ := jsonl.Between(environment, "cwd")
			_, line, _ := strings.Cut(environment, "Current working directory: ")
			line, _, _ = strings.Cut(line, "\n")
			p.enter(cmp.Or(dir, line))
		}
		p.prompt(message.Get("id").Str, text)
	}
}

func (p *parser) prompt(id, text string) {
	text = jsonl.Without(text, "environment_context", "user_instructions", "turn_aborted", "subagent_notification")
	// The IDE extension puts the open files before the request.
	if _, request, found := strings.Cut(text, "## My request for Codex:"); found && strings.HasPrefix(text, "# ") {
		text = strings.TrimSpace(request)
	}
	if text != "" && !strings.HasPrefix(text, "# AGENTS.md instructions") {
		p.add(id, session.Event{Kind: session.Prompt, Origin: session.FromOwner, Text: text})
	}
}

func (p *parser) reply(id, text, phase string) {
	if strings.TrimSpace(text) != "" {
		p.add(id, session.Event{Kind: session.Reply, Origin: session.FromAssistant, Text: text, Interim: phase == "commentary"})
	}
}

func (p *parser) failure(message string) {
	if message != "" {
		p.add("", session.Event{Kind: session.Failure, Origin: session.FromTool, Text: message})
	}
}
