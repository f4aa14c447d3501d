package gemini

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

type message struct {
	id, kind, model string
	time            time.Time
	// shown is what the user typed, where the model got something else.
	content, shown, calls gjson.Result
}

func gather(record gjson.Result) (m message) {
	for key, member := range jsonl.Members(record.Raw) {
		switch value := member.Parse(); key {
		case "id":
			m.id = value.Str
		case "type":
			m.kind = value.Str
		case "model":
			m.model = value.Str
		case "timestamp":
			m.time = jsonl.Time(value)
		case "content":
			m.content = value
		case "displayContent":
			m.shown = value
		case "toolCalls":
			m.calls = value
		}
	}
	return m
}

func (m message) event(kind session.Kind, origin session.Origin, text string) session.Event {
	return session.Event{ID: m.id, Time: m.time, Kind: kind, Origin: origin, Text: text}
}

func (p *parser) message(record gjson.Result) bool {
	m := gather(record)
	if m.id == "" {
		return false
	}
	switch p.Time = m.time; m.kind {
	case "user":
		p.fromUser(m)
	case "gemini":
		p.fromModel(m)
	case "error":
		p.put(m.event(session.Failure, session.FromTool, textOf(m.content)))
	case "info", "warning":
		if text := textOf(m.content); strings.HasPrefix(text, "Request cancelled") {
			p.put(m.event(session.Interrupt, session.FromOwner, text))
		}
	default:
		return false
	}
	return true
}

func (p *parser) fromUser(m message) {
	text := typed(m.content)
	if text == "" || isClients(text) {
		return
	}
	again := p.hear(text)
	if again && p.Copying {
		return
	}
	if strings.Contains(text, "</state_snapshot>") && strings.HasPrefix(text, "<") {
		p.Last, p.Repeats = "", false
		p.put(m.event(session.Summary, session.FromAssistant, jsonl.Without(text, "scratchpad")))
	} else if command, output, ok := typedCommand(text); ok {
		p.put(session.Event{
			ID: m.id, Time: m.time, Kind: session.Call, Origin: session.FromOwner, Text: command,
			Tool: &session.Tool{CallID: m.id, Name: shellTool, Action: session.Run},
		})
		p.put(session.Event{ID: m.id + ".result", Time: m.time, Kind: session.Result, Origin: session.FromTool, Text: output, Tool: &session.Tool{CallID: m.id}})
	} else if revised := p.isRecent(m.id); p.put(m.event(session.Prompt, session.FromOwner, cmp.Or(typed(m.shown), text))) && !revised {
		p.Last, p.Repeats = m.id, again
		p.Turns = append(p.Turns[max(0, len(p.Turns)-remembered):], turn{Prompt: m.id})
	}
}

func (p *parser) fromModel(m message) {
	text, calls := strings.TrimSpace(textOf(m.content)), m.calls.Array()
	if p.isCopy(m, text) {
		return
	}
	if text != "" {
		reply := m.event(session.Reply, session.FromAssistant, text)
		reply.Interim = len(calls) > 0
		p.put(reply)
	}
	for i, call := range calls {
		for _, e := range p.callEvents(m.id+"."+strconv.Itoa(i+1), m.time, call) {
			p.put(e)
		}
	}
	if len(p.Turns) > 0 {
		p.Turns[len(p.Turns)-1].Answered = text != "" && len(calls) == 0
	}
}

// textOf reads content that is a string, a part or a list of them, without the model's thoughts.
func textOf(content gjson.Result) string {
	var text strings.Builder
	for _, part := range content.Array() {
		if !part.Get("thought").Bool() || !part.IsObject() {
			text.WriteString(cmp.Or(part.Str, part.Get("text").Str))
		}
	}
	return text.String()
}

// typed returns a user message without what the client put around it. One that holds
// results is only a second view of them.
func typed(content gjson.Result) string {
	var texts []string
	for _, part := range content.Array() {
		if part.IsObject() && part.Get("functionResponse").Exists() {
			return ""
		}
		texts = append(texts, textOf(part))
	}
	text, _, _ := strings.Cut(strings.Join(texts, "\n"), "--- Content from referenced ")
	return jsonl.Without(text, "hook_context", "session_context", "loaded_context")
}

// isClients knows what the client says in the user's name, and its own slash commands, which older versions recorded.
func isClients(text string) bool {
	command, _, _ := strings.Cut(text, " ")
	return slices.Contains([]string{
		"/about", "/auth", "/chat", "/clear", "/compress", "/copy", "/exit", "/help", "/hooks", "/mcp", "/memory",
		"/model", "/quit", "/resume", "/rewind", "/settings", "/stats", "/theme", "/tools",
	}, command) || slices.ContainsFunc([]string{
		"System: Please continue.", "System: Potential loop detected", "This is the Gemini CLI. We are setting up",
		"Here is the user's editor context", "Here is a summary of changes in the user's editor context",
	}, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// typedCommand reads the message that a "!" command leaves. Its exit status is not recorded.
func typedCommand(text string) (command, output string, ok bool) {
	rest, opened := strings.CutPrefix(text, "I ran the following shell command:\n```sh\n")
	command, output, ok = strings.Cut(rest, "\n```\n\nThis produced the following result:\n```\n")
	if !opened || !ok {
		return "", "", false
	}
	plain := strings.NewReplacer(`\\`, `\`, "\\`", "`")
	return plain.Replace(command), plain.Replace(strings.TrimSuffix(output, "\n```")), true
}
