package claudecode

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// userEvents sorts out a user record, which is seldom something that the user typed.
func (p *parser) userEvents(r *record) []session.Event {
	if r.meta {
		return nil
	}
	m := messageOf(r.message)
	if r.summary {
		text := jsonl.Without(m.content.Text(), "system-reminder")
		return []session.Event{{Kind: session.Summary, Origin: session.FromAssistant, Text: text}}
	}
	var events []session.Event
	var texts []string
	for b := range m.blocks {
		switch b.kind {
		case "tool_result":
			events = append(events, p.resultEvents(r, b)...)
		case "text":
			texts = append(texts, b.text)
		}
	}
	if len(texts) == 0 {
		return events
	}
	return append(events, typedEvents(r, strings.Join(texts, "\n"))...)
}

// typedEvents reads text that arrived as if the user had typed it.
func typedEvents(r *record, text string) []session.Event {
	text = jsonl.Without(text, "system-reminder", "ide_opened_file", "ide_selection", "local-command-caveat")
	event := session.Event{Kind: session.Prompt, Origin: session.FromOwner, Text: text}
	switch {
	case strings.HasPrefix(text, "[Request interrupted"):
		event.Kind = session.Interrupt
	case strings.HasPrefix(text, "<command-name>"), strings.HasPrefix(text, "<command-message>"):
		event.Text = slashCommand(text)
	case strings.HasPrefix(text, "<bash-input>"):
		event.Text, _ = jsonl.Between(text, "bash-input")
		event.Kind, event.Tool = session.Call, &session.Tool{CallID: typedCall, Name: "Bash", Action: session.Run}
	case strings.HasPrefix(text, "<bash-stdout>"), strings.HasPrefix(text, "<bash-stderr>"):
		stdout, _ := jsonl.Between(text, "bash-stdout")
		stderr, _ := jsonl.Between(text, "bash-stderr")
		// The exit status of a command that the user typed is not recorded.
		return []session.Event{{
			Kind: session.Result, Origin: session.FromTool, Text: strings.TrimSpace(stdout + "\n" + stderr),
			Tool: &session.Tool{CallID: typedCall},
		}}
	case strings.HasPrefix(text, "<local-command-"):
		return nil
	case strings.HasPrefix(text, "<task-notification>"):
		event.Kind, event.Origin, event.Tool = session.Result, session.FromTool, &session.Tool{Outcome: session.Failed}
		event.Tool.CallID, _ = jsonl.Between(text, "tool-use-id")
		if status, _ := jsonl.Between(text, "status"); status == "completed" {
			event.Tool.Outcome = session.Succeeded
		}
	case r.automatic:
		event.Kind, event.Origin = session.Result, session.FromTool
	}
	if event.Text == "" {
		return nil
	}
	return []session.Event{event}
}

// typedCall pairs a "!" command with its output, which always comes next.
const typedCall = "typed"

// clientCommands are the slash commands that ask nothing of the model.
var clientCommands = []string{
	"/add-dir", "/agents", "/clear", "/compact", "/config", "/context", "/copy", "/cost", "/doctor", "/effort",
	"/exit", "/export", "/fast", "/help", "/hooks", "/ide", "/login", "/logout", "/mcp", "/memory", "/model",
	"/permissions", "/plugin", "/quit", "/rate-limit-options", "/rename", "/resume", "/rewind", "/status",
	"/theme", "/upgrade", "/usage",
}

// slashCommand returns a command as it was typed, or "" for one of the client's own.
func slashCommand(text string) string {
	command, _ := jsonl.Between(text, "command-name")
	args, _ := jsonl.Between(text, "command-args")
	if slices.Contains(clientCommands, command) {
		return ""
	}
	return strings.TrimSpace(command + " " + args)
}
