package pilog

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

func callEvent(call gjson.Result) session.Event {
	input := call.Get("arguments")
	tool := &session.Tool{CallID: call.Get("id").Str, Name: call.Get("name").Str}
	event := session.Event{Kind: session.Call, Origin: session.FromAssistant, Tool: tool}
	textArg := ""
	switch tool.Name {
	case "bash", "powershell", "exec":
		tool.Action, textArg, event.Text = session.Run, "command", input.Get("command").Str
	case "codemode":
		tool.Action, textArg, event.Text = session.Script, "code", input.Get("code").Str
	case "read":
		tool.Action, tool.Files = session.Read, fileOf(input)
	case "edit", "write":
		tool.Action, tool.Files = session.Edit, fileOf(input)
	}
	tool.Args = jsonl.Args(input, textArg)
	return event
}

func fileOf(input gjson.Result) []string {
	// pi drops the @ that models copy from a user's mention of a file.
	if path := strings.TrimPrefix(cmp.Or(input.Get("path").Str, input.Get("file_path").Str), "@"); path != "" {
		return []string{path}
	}
	return nil
}

// resultEvents returns a tool's result, after the calls that the tool made itself.
func resultEvents(message gjson.Result) []session.Event {
	var events []session.Event
	tool := &session.Tool{Outcome: session.Succeeded}
	text := jsonl.Text(jsonl.Member(message.Raw, "content"))
	for key, member := range jsonl.Members(message.Raw) {
		switch key {
		case "toolCallId":
			tool.CallID = member.Parse().Str
		case "toolName":
			if member.Parse().Str == "read" {
				tool.Action = session.Read
			}
		case "isError":
			if member.Parse().Bool() {
				tool.Outcome = failure(text)
			}
		case "nestedCalls":
			for _, call := range member.Parse().Get("calls").Array() {
				events = append(events, nestedCall(call)...)
			}
		}
	}
	return append(events, result(text, tool))
}

func result(text string, tool *session.Tool) session.Event {
	return session.Event{Kind: session.Result, Origin: session.FromTool, Text: text, Tool: tool}
}

// failure tells a call that the user stopped from one that went wrong.
func failure(text string) session.Outcome {
	if strings.HasSuffix(text, "Command aborted") || text == "Operation aborted" || strings.HasPrefix(text, "Skipped due to queued user message") {
		return session.Refused
	}
	return session.Failed
}

// nestedCall reads a call that a script made. Only an error is kept of its output.
func nestedCall(record gjson.Result) []session.Event {
	call, text := callEvent(record), record.Get("error").Str
	tool := &session.Tool{CallID: call.Tool.CallID, Outcome: session.Refused}
	switch record.Get("status").Str {
	case "ok":
		tool.Outcome = session.Succeeded
	case "error":
		tool.Outcome = failure(text)
	}
	return []session.Event{call, result(text, tool)}
}

// typedCommand reads a "!" command. With "!!" the user keeps one from the model, and so from later ones.
func typedCommand(message gjson.Result) []session.Event {
	if message.Get("excludeFromContext").Bool() {
		return nil
	}
	id := "typed-" + message.Get("timestamp").String()
	tool := &session.Tool{CallID: id, Outcome: session.Succeeded}
	if message.Get("cancelled").Bool() {
		tool.Outcome = session.Refused
	} else if message.Get("exitCode").Int() != 0 {
		tool.Outcome = session.Failed
	}
	return []session.Event{
		{Kind: session.Call, Origin: session.FromOwner, Text: message.Get("command").Str, Tool: &session.Tool{CallID: id, Name: "bash", Action: session.Run}},
		result(message.Get("output").Str, tool),
	}
}
