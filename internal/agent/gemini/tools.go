package gemini

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

const shellTool = "run_shell_command"

// callEvents returns a call, and once it has ended its result and whatever the user said in it.
func (p *parser) callEvents(id string, at time.Time, call gjson.Result) []session.Event {
	args := call.Get("args")
	tool := &session.Tool{CallID: cmp.Or(call.Get("id").Str, id), Name: call.Get("name").Str, Args: jsonl.Args(args)}
	event := session.Event{ID: id, Time: at, Kind: session.Call, Origin: session.FromAssistant, Tool: tool}
	file := []string{cmp.Or(args.Get("file_path").Str, args.Get("absolute_path").Str, args.Get("path").Str)}
	switch tool.Name {
	case shellTool:
		tool.Action, tool.Args, event.Text = session.Run, jsonl.Args(args, "command", "dir_path", "directory"), args.Get("command").Str
		if dir := cmp.Or(args.Get("dir_path").Str, args.Get("directory").Str); dir != "" {
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(p.dir(), dir)
			}
			tool.Args = append(tool.Args, session.Arg{Name: "workdir", Value: dir})
		}
	case "read_file":
		tool.Action, tool.Files = session.Read, file
	case "read_many_files":
		tool.Action = session.Read
	case "replace", "write_file":
		tool.Action, tool.Files = session.Edit, file
	case "write_todos":
		tool.Action, tool.Todos = session.SetTodos, jsonl.Todos(args.Get("todos"), "description")
	}
	result, ended := resultOf(call, tool)
	if !ended {
		return []session.Event{event}
	}
	result.ID, result.Time = id+".result", cmp.Or(jsonl.Time(call.Get("timestamp")), at)
	events := []session.Event{event, result}
	switch {
	case tool.Name == "complete_task" && result.Tool.Outcome == session.Succeeded:
		// This is how a subagent answers.
		answer := cmp.Or(args.Get("result.response").Str, args.Get("result").String(), args.Raw)
		events = append(events, session.Event{ID: id + ".reply", Time: result.Time, Kind: session.Reply, Origin: session.FromAssistant, Text: answer})
	case tool.Name == "ask_user":
		for i, question := range args.Get("questions").Array() {
			if answer := gjson.Get(result.Text, "answers."+strconv.Itoa(i)).Str; answer != "" {
				e := agent.Answer(question.Get("question").Str, answer)
				e.ID, e.Time = id+".answer"+strconv.Itoa(i+1), result.Time
				events = append(events, e)
			}
		}
	}
	return events
}

func resultOf(call gjson.Result, tool *session.Tool) (e session.Event, ended bool) {
	response := call.Get("result.#.functionResponse.response|0")
	text := unwrapped(cmp.Or(response.Get("output").Str, response.Get("error").Str, call.Get("resultDisplay").Str))
	e = session.Event{Kind: session.Result, Origin: session.FromTool, Text: text, Tool: &session.Tool{CallID: tool.CallID}}
	if tool.Action == session.Read {
		e.Tool.Action = session.Read
	}
	switch call.Get("status").Str {
	case "success":
		if e.Tool.Outcome = session.Succeeded; tool.Action == session.Run {
			e.Text, e.Tool.Outcome = commandResult(text)
		}
	case "error":
		if e.Tool.Outcome = session.Failed; strings.HasPrefix(text, "Tool execution denied") {
			e.Tool.Outcome = session.Refused
		}
	case "cancelled":
		e.Tool.Outcome = session.Refused
	default:
		return e, false
	}
	return e, true
}

// unwrapped returns a result without what hooks added, and without the tags that tell the model not to trust it.
func unwrapped(text string) string {
	text = jsonl.Without(text, "hook_context")
	if strings.HasPrefix(text, "<untrusted_context") {
		_, text, _ = strings.Cut(strings.TrimSuffix(text, "\n</untrusted_context>"), ">\n")
	}
	return text
}

// commandResult takes apart the report of a command, whose call counts as a success however it exited.
func commandResult(report string) (output string, outcome session.Outcome) {
	switch {
	case strings.HasPrefix(report, "Command was cancelled by user"):
		return report, session.Refused
	case strings.HasPrefix(report, "Command was automatically cancelled"):
		return report, session.Failed
	case strings.HasPrefix(report, "Command moved to background"), strings.HasPrefix(report, "Command is running in background"):
		return report, session.Running
	}
	// The fields after the output come in a fixed order. Newer versions leave out those with nothing to say.
	outcome, status := session.Succeeded, ""
	for _, field := range []string{"Process Group PGID", "Background PIDs", "Signal", "Exit Code", "Error"} {
		last := strings.LastIndex(report, "\n")
		value, found := strings.CutPrefix(report[last+1:], field+": ")
		if !found || last < 0 || field == "Error" && value != "(none)" {
			continue
		}
		if report = report[:last]; (field == "Signal" || field == "Exit Code") && value != "(none)" && value != "0" {
			outcome, status = session.Failed, "\n"+field+": "+value
		}
	}
	for _, label := range []string{"\nOutput: ", "\nStdout: "} {
		if before, after, found := strings.Cut("\n"+report, label); found && (before == "" || strings.HasPrefix(report, "Command: ")) {
			report = strings.TrimSuffix(after, "\nStderr: (empty)")
			break
		}
	}
	return strings.TrimSpace(strings.TrimPrefix(report, "(empty)") + status), outcome
}
