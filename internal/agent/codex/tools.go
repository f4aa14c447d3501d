package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// Calls are read from the model's view, which is written before they run and so
// survives a crash. Results are read from the user's view where it has them.

type openCall struct {
	Action session.Action `json:"action,omitempty"`
	// Reported is set once the user's view has given the result.
	Reported bool `json:"reported,omitempty"`
	// Polls is the running process or script that the call reads from.
	Polls string `json:"polls,omitempty"`
}

// responseItem reads the model's view, and reports whether it knew the item.
func (p *parser) responseItem(item gjson.Result) bool {
	switch item.Get("type").Str {
	case "function_call":
		p.call(item, gjson.Parse(item.Get("arguments").Str))
	case "local_shell_call":
		p.call(item, item.Get("action"))
	case "custom_tool_call":
		p.call(item, item.Get("input"))
	case "function_call_output", "custom_tool_call_output":
		p.output(item.Get("call_id").Str, cmp.Or(jsonl.Text(item.Get("output")), item.Get("output.content").Str))
	case "agent_message":
		p.add(item.Get("id").Str, session.Event{Kind: session.Result, Origin: session.FromTool, Text: jsonl.Text(item.Get("content"))})
	case "message", "reasoning", "web_search_call":
	default:
		return false
	}
	return true
}

func (p *parser) call(item, input gjson.Result) {
	tool := &session.Tool{CallID: item.Get("call_id").Str, Name: cmp.Or(item.Get("name").Str, "shell")}
	tool.Args = jsonl.Args(input, "cmd", "command")
	event := session.Event{Kind: session.Call, Origin: session.FromAssistant, Tool: tool}
	if input.Type == gjson.String {
		tool.Args = []session.Arg{{Name: "input", Value: input.Str}}
	}
	var open openCall
	switch tool.Name {
	case "exec_command", "shell", "shell_command", "container.exec":
		tool.Action, event.Text = session.Run, cmp.Or(input.Get("cmd").Str, commandLine(input.Get("command")))
		if strings.HasPrefix(event.Text, "apply_patch") {
			tool.Action, tool.Files = session.Edit, jsonl.PatchedFiles(event.Text)
		}
	case "apply_patch":
		tool.Action, tool.Files = session.Edit, jsonl.PatchedFiles(cmp.Or(input.Str, input.Get("input").Str))
	case "update_plan":
		tool.Action, tool.Todos = session.SetTodos, jsonl.Todos(input.Get("plan"), "step")
	case "write_stdin":
		open.Polls = input.Get("session_id").String()
	case "wait":
		// Its output is the rest of a script's.
		open.Action, open.Polls = session.Script, cellPrefix+input.Get("cell_id").String()
	case "exec":
		tool.Action, tool.Todos, event.Text = session.Script, scriptTodos(input.Str), scriptCommand(input.Str)
	default:
		tool.Args = jsonl.Args(input)
		if namespace := item.Get("namespace").Str; namespace != "" {
			tool.Name = namespace + "__" + tool.Name
		}
	}
	open.Action = cmp.Or(open.Action, tool.Action)
	p.Calls[tool.CallID] = open
	p.add(tool.CallID, event)
}

func (p *parser) output(callID, raw string) {
	call := p.Calls[callID]
	delete(p.Calls, callID)
	if call.Reported && call.Action != session.Script {
		return
	}
	starter, polled := p.Processes[call.Polls]
	waited := polled && strings.HasPrefix(call.Polls, cellPrefix)
	out := parseOutput(raw, call.Action)
	if call.Reported && out.outcome != session.Failed {
		out.text = "" // the calls inside the script have given their own results
	}
	_, known := p.Processes[out.process]
	known = known && (waited || !strings.HasPrefix(out.process, cellPrefix)) // cells are numbered anew on resuming
	switch {
	case known:
		// Only the call that started a command is waiting for it.
		p.result(callID, callID, session.Succeeded, out.text)
	case polled && (waited || !p.Paginated):
		// The poll has seen the end, which belongs to the call that it polled.
		delete(p.Processes, call.Polls)
		p.result(callID, callID, session.Succeeded, "")
		p.result(callID+".exit", starter, out.outcome, out.text)
	default:
		starter = callID
		p.result(callID, callID, out.outcome, out.text)
	}
	if out.process != "" && !known {
		p.Processes[out.process] = starter
	}
}

func (p *parser) result(id, callID string, outcome session.Outcome, text string) {
	p.add(id+".result", session.Event{
		Kind: session.Result, Origin: session.FromTool, Text: text,
		Tool: &session.Tool{CallID: callID, Outcome: outcome},
	})
}

// toolItem reads a finished tool from the user's view of a paginated file.
func (p *parser) toolItem(id, kind string, item gjson.Result) {
	tool := &session.Tool{CallID: id}
	call := session.Event{Kind: session.Call, Origin: session.FromAssistant, Tool: tool}
	var output string
	switch kind {
	case "CommandExecution":
		tool.Name, tool.Action = "exec_command", session.Run
		call.Text, output = commandLine(item.Get("command")), item.Get("aggregated_output").Str
		if dir := localPath(item.Get("cwd").Str); dir != "" && dir != filepath.ToSlash(p.Place.Dir) {
			tool.Args = []session.Arg{{Name: "workdir", Value: dir}}
		}
	case "FileChange":
		tool.Name, tool.Action = "apply_patch", session.Edit
		item.Get("changes").ForEach(func(path, change gjson.Result) bool {
			tool.Files = append(tool.Files, cmp.Or(change.Get("move_path").Str, path.Str))
			tool.Args = append(tool.Args, session.Arg{Name: path.Str, Value: cmp.Or(change.Get("unified_diff").Str, change.Get("content").Str)})
			return true
		})
		output = item.Get("stdout").Str + item.Get("stderr").Str
	case "McpToolCall":
		tool.Name, tool.Args = "mcp__"+item.Get("server").Str+"__"+item.Get("tool").Str, jsonl.Args(item.Get("arguments"))
		output = cmp.Or(jsonl.Text(item.Get("result.content")), item.Get("error.message").Str)
	default:
		return
	}
	process := item.Get("process_id").String()
	starter, late := p.Processes[process]
	delete(p.Processes, process)
	if _, direct := p.Calls[id]; !direct && starter != id {
		p.add(id, call)
	}
	for callID, open := range p.Calls {
		if callID == id || (open.Action == session.Script && !late) {
			open.Reported = true
			p.Calls[callID] = open
		}
	}
	if late {
		p.result(id+".exit", id, itemOutcome(item), output)
	} else {
		p.result(id, id, itemOutcome(item), output)
	}
	if late && starter != id {
		p.result(starter+".exit", starter, session.Succeeded, "")
	}
}

// commandEnd reads the end of a command in a legacy file. It is news only if the
// command outlived its call, since the model may never look at it again.
func (p *parser) commandEnd(end gjson.Result) {
	process := end.Get("process_id").String()
	if starter, late := p.Processes[process]; late && !p.Paginated {
		delete(p.Processes, process)
		p.result(starter+".exit", starter, itemOutcome(end), end.Get("aggregated_output").Str)
	}
}

func itemOutcome(item gjson.Result) session.Outcome {
	switch status := item.Get("status").Str; {
	case status == "declined":
		return session.Refused
	case status == "failed", item.Get("exit_code").Int() != 0:
		return session.Failed
	default:
		return session.Succeeded
	}
}
