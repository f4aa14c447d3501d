package cursor

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// parser reads a transcript that has no ids, no results, and times only on prompts.
type parser struct {
	path, session, parent string
	modified              time.Time
	batch                 *agent.Batch

	Dir     string      `json:"dir,omitempty"`
	Unnamed agent.Namer `json:"unnamed,omitempty"`
	// Open are the calls of the last message. They have ended once anything follows.
	Open []openCall `json:"open,omitempty"`
}

type openCall struct {
	ID     string         `json:"id"`
	Action session.Action `json:"action"`
}

func newParser(path string) *parser {
	p := &parser{path: path, session: idOf(path)}
	if above := filepath.Dir(path); filepath.Base(above) == subagentsFolder {
		p.parent = filepath.Base(filepath.Dir(above))
	}
	if info, err := os.Stat(path); err == nil {
		p.modified = info.ModTime().UTC()
	}
	return p
}

// Record implements [jsonl.Parser].
func (p *parser) Record(record gjson.Result, batch *agent.Batch) bool {
	p.batch = batch
	content := record.Get("message.content")
	switch role := record.Get("role").Str; {
	case role == "user" && content.Exists():
		p.Open = nil // the turn broke off, so who knows whether they ran
		p.prompt(jsonl.Text(content))
	case role == "assistant" && content.Exists():
		p.endCalls()
		calls := content.Get(`#(type=="tool_use")#`).Array()
		p.reply(jsonl.Text(content), len(calls) > 0)
		for _, call := range calls {
			p.call(call.Get("name").Str, call.Get("input"))
		}
	case record.Get("type").Str == "turn_ended":
		p.endTurn(record.Get("status").Str, record.Get("error").String())
	default:
		return false
	}
	return true
}

func (p *parser) endTurn(status, reason string) {
	switch {
	case status == "success":
		p.endCalls()
	case status == "aborted", strings.HasPrefix(reason, "User aborted"):
		p.add(session.Event{Kind: session.Interrupt, Origin: session.FromOwner, Text: cmp.Or(reason, status)})
	default:
		p.add(session.Event{Kind: session.Failure, Origin: session.FromTool, Text: cmp.Or(reason, status, "error")})
	}
	p.Open = nil
}

func (p *parser) prompt(text string) {
	context, query, framed := strings.Cut(text, "<user_query>")
	if end := strings.LastIndex(query, "</user_query>"); end >= 0 {
		query = query[:end]
	} else if !framed && !strings.HasPrefix(strings.TrimSpace(text), "<") {
		query = text // as older versions wrote it
	}
	if query = strings.TrimSpace(query); query == "" {
		return
	}
	stamp, _ := jsonl.Between(context, "timestamp")
	e := session.Event{ID: p.Unnamed.Name(stamp, query), Kind: session.Prompt, Origin: session.FromOwner, Text: query, Time: p.timeOf(stamp)}
	if p.parent != "" {
		e.Origin = session.FromAssistant
	}
	p.add(e)
}

// timeOf reads "Friday, Jul 31, 2026, 5:10 PM (UTC+5:30)". It takes the end of that minute, so
// that a prompt comes after what led to it: another agent's last turn, or a pause of capture.
func (p *parser) timeOf(stamp string) time.Time {
	clock, zone, _ := strings.Cut(strings.TrimSuffix(stamp, ")"), " (UTC")
	at, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", strings.ReplaceAll(clock, "\u202f", " "))
	if err != nil {
		return time.Time{}
	}
	hours, minutes, _ := strings.Cut(zone, ":")
	offset, _ := time.ParseDuration(hours + "h" + cmp.Or(minutes, "0") + "m") // none is UTC itself
	start := at.Add(-offset)
	if at = start.Add(time.Minute - time.Millisecond); p.modified.After(start) && p.modified.Before(at) {
		at = p.modified
	}
	return jsonl.Plausible(at)
}

func (p *parser) reply(text string, interim bool) {
	// The mark stands for reasoning that was left out.
	if text = strings.TrimSpace(strings.TrimSuffix(jsonl.Without(text, "think"), "[REDACTED]")); text != "" {
		p.add(session.Event{Kind: session.Reply, Origin: session.FromAssistant, Text: text, Interim: interim})
	}
}

func (p *parser) call(toolName string, input gjson.Result) {
	tool := &session.Tool{Name: toolName, Args: jsonl.Args(input)}
	e := session.Event{Kind: session.Call, Origin: session.FromAssistant, Tool: tool}
	file := []string{cmp.Or(input.Get("path").Str, input.Get("file_path").Str, input.Get("target_file").Str, input.Get("target_notebook").Str)}
	switch toolName {
	case "Shell", "run_terminal_cmd":
		tool.Action, tool.Args, e.Text = session.Run, jsonl.Args(input, "command", "working_directory"), input.Get("command").Str
		if dir := input.Get("working_directory").Str; dir != "" {
			tool.Args = append(tool.Args, session.Arg{Name: "workdir", Value: dir})
		}
	case "Read", "ReadFile", "read_file":
		tool.Action, tool.Files = session.Read, file
	case "Write", "StrReplace", "Edit", "MultiEdit", "Delete", "EditNotebook", "write", "search_replace", "edit_file", "delete_file":
		tool.Action, tool.Files = session.Edit, file
	case "ApplyPatch":
		e.Text, tool.Args = cmp.Or(input.Str, input.Get("patch").Str, input.Get("input").Str), nil
		tool.Action, tool.Files = session.Edit, jsonl.PatchedFiles(e.Text)
	case "TodoWrite", "todo_write":
		tool.Action, tool.Todos = jsonl.MergedTodos(input)
	case "CreatePlan":
		e.Kind, e.Text, tool.Args = session.Plan, input.Get("plan").Str, jsonl.Args(input, "plan")
	}
	content := []string{toolName, e.Text}
	for _, arg := range tool.Args {
		content = append(content, arg.Name+": "+arg.Value)
	}
	tool.CallID = p.Unnamed.Name(content...)
	e.ID = tool.CallID
	if p.add(e); tool.Action != "" && tool.Action != session.Read {
		p.Open = append(p.Open, openCall{ID: e.ID, Action: tool.Action})
	}
}

// endCalls stands in for the results that the transcript lacks. An edit is taken to
// have been made. A command gets no outcome, so nothing is claimed of it.
func (p *parser) endCalls() {
	for _, call := range p.Open {
		tool := &session.Tool{CallID: call.ID, Outcome: session.Succeeded}
		if call.Action == session.Run {
			tool.Outcome = ""
		}
		p.add(session.Event{ID: call.ID + ".result", Kind: session.Result, Origin: session.FromTool, Tool: tool})
	}
	p.Open = nil
}

func (p *parser) add(e session.Event) {
	if e.ID == "" {
		e.ID = p.Unnamed.Name(string(e.Kind), e.Text)
	}
	if p.Dir == "" {
		p.Dir = redact.Text(workspaceOf(p.path))
	}
	e.Identity, e.Dir = p.session+"/"+e.ID, p.Dir
	part := p.batch.Part(session.Key{Agent: name, ID: p.session})
	part.Session.Parent, part.Events = p.parent, append(part.Events, e)
}
