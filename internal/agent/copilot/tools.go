package copilot

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

const askTool = "ask_user"

// call is what a result needs to know of its call.
type call struct {
	Name   string         `json:"name"`
	Action session.Action `json:"action,omitempty"`
}

func (p *parser) callEvents(data gjson.Result, origin session.Origin) []session.Event {
	args := data.Get("arguments")
	tool := &session.Tool{CallID: data.Get("toolCallId").Str, Name: data.Get("toolName").Str, Args: jsonl.Args(args)}
	if _, announced := p.Calls[tool.CallID]; announced {
		return nil // the user asked for it, and now it starts
	}
	event := session.Event{Kind: session.Call, Origin: origin, Tool: tool}
	verb := tool.Name
	if verb == "str_replace_editor" {
		verb = args.Get("command").Str
	}
	switch verb {
	case "bash", "powershell", "local_shell":
		tool.Action, tool.Args, event.Text = session.Run, jsonl.Args(args, "command"), args.Get("command").Str
	case "view":
		tool.Action, tool.Files = session.Read, []string{args.Get("path").Str}
	case "create", "edit", "str_replace", "insert":
		tool.Action, tool.Files = session.Edit, []string{args.Get("path").Str}
	case "apply_patch":
		event.Text, tool.Args = cmp.Or(args.Str, args.Get("input").Str, args.Get("patch").Str), nil
		tool.Action, tool.Files = session.Edit, jsonl.PatchedFiles(event.Text)
	case "update_todo":
		tool.Action, tool.Todos = session.SetTodos, checklist(args.Get("todos").Str)
	case "sql":
		tool.Action, tool.Todos = todoChanges(args.Get("query").Str)
	case "exit_plan_mode":
		event.Kind, event.Text, tool.Args = session.Plan, args.Get("summary").Str, nil
	}
	p.Calls[tool.CallID] = call{Name: redact.Text(tool.Name), Action: tool.Action}
	return []session.Event{event}
}

func (p *parser) resultEvents(data gjson.Result) []session.Event {
	tool := &session.Tool{CallID: data.Get("toolCallId").Str, Outcome: session.Succeeded}
	called := p.Calls[tool.CallID]
	delete(p.Calls, tool.CallID)
	text := cmp.Or(data.Get("result.content").Str, data.Get("error.message").Str)
	// What hooks add comes last.
	text, _, _ = strings.Cut(text, "\n\nTool \""+called.Name+"\" succeeded. Additional guidance")
	events := []session.Event{{Kind: session.Result, Origin: session.FromTool, Text: text, Tool: tool}}
	status := statusOf(text)
	switch code := data.Get("error.code").Str; {
	case code == "denied", code == "rejected":
		tool.Outcome = session.Refused
	case !data.Get("success").Bool():
		tool.Outcome = session.Failed
	case called.Action == session.Read:
		tool.Action = session.Read
	case called.Name == askTool:
		_, answer, _ := strings.Cut(text, ": ")
		if strings.HasPrefix(text, "User selected: ") || strings.HasPrefix(text, "User responded: ") {
			events = append(events, session.Event{Kind: session.Answer, Origin: session.FromOwner, Text: answer})
		}
	case called.Action == session.Run:
		events[0].Text, tool.Outcome = status.output, status.outcome
		if data.Get("shellExecution.exitCode").Int() != 0 {
			tool.Outcome = session.Failed
		} else if tool.Outcome == session.Running {
			p.Shells[status.shell] = tool.CallID
		}
	case status.shell != "" && status.outcome != session.Running:
		// A later look at a command that was left running has found it ended.
		events[0].Text, tool.Outcome = status.output, status.outcome
		tool.CallID = cmp.Or(p.Shells[status.shell], tool.CallID)
		delete(p.Shells, status.shell)
	}
	return events
}

// noticeEvents reads word from the background, such as that a command has ended.
func (p *parser) noticeEvents(data gjson.Result) []session.Event {
	shell, code := data.Get("kind.shellId").String(), data.Get("kind.exitCode")
	tool := &session.Tool{CallID: p.Shells[shell], Outcome: session.Succeeded}
	if tool.CallID == "" || !code.Exists() {
		return nil
	}
	if delete(p.Shells, shell); code.Int() != 0 {
		tool.Outcome = session.Failed
	}
	text, _ := jsonl.Between(data.Get("content").Str, "system_notification")
	return []session.Event{{Kind: session.Result, Origin: session.FromTool, Text: text, Tool: tool}}
}

// status is what the line in angle brackets after a command's output says.
type status struct {
	output, shell string
	outcome       session.Outcome
}

func statusOf(text string) status {
	s := status{output: text, outcome: session.Succeeded}
	last := strings.LastIndex(text, "\n") + 1
	line, closed := strings.CutSuffix(text[last:], ">")
	if !closed || !strings.HasPrefix(line, "<") {
		return s
	}
	if _, rest, named := strings.Cut(line, "shellId: "); named {
		s.shell, _, _ = strings.Cut(redact.Text(rest), " ")
	}
	switch _, code, exited := strings.Cut(line, " with exit code "); {
	case exited && code == "0":
		s.output = strings.TrimSuffix(text[:last], "\n")
	case exited:
		s.outcome = session.Failed
	case s.shell != "":
		s.outcome = session.Running
	}
	return s
}
