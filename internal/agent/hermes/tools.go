package hermes

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

func actionOf(tool string) session.Action {
	switch tool {
	case "terminal":
		return session.Run
	case "read_file", "skill_view":
		return session.Read
	case "write_file", "patch":
		return session.Edit
	}
	return ""
}

// callsOf reads a message's tool_calls, in either of their shapes.
func callsOf(calls string) []session.Event {
	var events []session.Event
	for _, call := range gjson.Parse(calls).Array() {
		function := call
		if nested := call.Get("function"); nested.IsObject() {
			function = nested
		}
		if tool := function.Get("name").Str; tool != "" {
			events = append(events, callOf(cmp.Or(call.Get("id").Str, call.Get("call_id").Str), tool, function.Get("arguments").String()))
		}
	}
	return events
}

func callOf(id, name, arguments string) session.Event {
	input := gjson.Parse(arguments)
	tool := &session.Tool{CallID: id, Name: name, Action: actionOf(name)}
	e := session.Event{Kind: session.Call, Origin: session.FromAssistant, Tool: tool}
	var shown string
	switch {
	case !input.IsObject():
		e.Text = arguments
	case tool.Action == session.Run:
		e.Text, shown = input.Get("command").Str, "command"
	case name == "todo" && input.Get("todos").IsArray():
		tool.Action, tool.Todos = jsonl.MergedTodos(input)
		shown = "todos"
	case name == "patch" && input.Get("patch").Str != "":
		tool.Files = jsonl.PatchedFiles(input.Get("patch").Str)
	case tool.Action != "" && input.Get("path").Str != "":
		tool.Files, shown = []string{input.Get("path").Str}, "path"
	}
	tool.Args = jsonl.Args(input, shown)
	return e
}

// resultOf reads a tool's result, which is mostly a JSON object. Hints for the model may follow it.
func resultOf(id, name, content string) session.Event {
	tool := &session.Tool{CallID: id, Name: name, Action: actionOf(name), Outcome: session.Succeeded}
	e := session.Event{Kind: session.Result, Origin: session.FromTool, Text: content, Tool: tool}
	result := gjson.Parse(content)
	if !strings.HasPrefix(content, "{") {
		if jsonl.StartsWith(content, "[Tool execution cancelled", "[Tool execution skipped") {
			tool.Outcome = session.Refused
		} else if jsonl.StartsWith(content, "Error") {
			tool.Outcome = session.Failed
		}
		return e
	}
	output, failure, status := result.Get("output"), result.Get("error").String(), result.Get("status").Str
	if output.Exists() || failure != "" {
		e.Text = strings.Trim(output.String()+"\n"+failure, "\n")
	} else if file := result.Get("content"); tool.Action == session.Read && file.Exists() {
		e.Text = file.String()
	}
	const interrupted = 130
	switch exit := result.Get("exit_code").Int(); {
	case status == "blocked", status == "pending_approval", status == "approval_required", exit == interrupted:
		tool.Outcome = session.Refused
	case exit != 0, failure != "", result.Get("success").Type == gjson.False, status == "error":
		tool.Outcome = session.Failed
	case tool.Action == session.Run && result.Get("session_id").Exists():
		tool.Outcome = session.Running
	}
	return e
}
