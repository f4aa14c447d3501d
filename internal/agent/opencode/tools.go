package opencode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// call is a tool call as it now stands.
type call struct {
	id, name, status string
	input, metadata  gjson.Result
	// output is the error's message, if there is one.
	output       string
	began, ended int64
	// refused is set if the user or a rule of theirs stopped it, and feedback is what the user said then.
	refused  bool
	feedback string
	// typed is set for a command that the user ran.
	typed bool
}

// events returns the call once its input is whole, and its result once it has ended.
func (c call) events() (made, result []session.Event) {
	ended := c.status == "completed" || c.status == "error"
	if !ended && c.status != "running" {
		return nil, nil
	}
	e := c.event()
	if !ended {
		return []session.Event{e}, nil
	}
	tool := &session.Tool{CallID: c.id, Outcome: c.outcome(e.Tool.Action)}
	if e.Tool.Action == session.Read {
		tool.Action = session.Read
	}
	result = append([]session.Event{{Kind: session.Result, Origin: session.FromTool, Text: c.output, Tool: tool}}, c.said()...)
	for i := range result {
		result[i].Time = at(c.ended)
	}
	return []session.Event{e}, result
}

// event knows the names of both versions, since opencode 2 takes over the older calls as they are.
func (c call) event() session.Event {
	tool := &session.Tool{CallID: c.id, Name: c.name}
	e := session.Event{Kind: session.Call, Origin: session.FromAssistant, Tool: tool, Time: at(c.began)}
	if c.typed {
		e.Origin = session.FromOwner
	}
	var file []string
	if path := cmp.Or(c.input.Get("filePath").Str, c.input.Get("path").Str); path != "" {
		file = []string{path}
	}
	textArg := ""
	switch c.name {
	case "bash", "shell":
		tool.Action, textArg, e.Text = session.Run, "command", c.input.Get("command").Str
	case "read":
		tool.Action, tool.Files = session.Read, file
	case "edit", "multiedit", "write":
		tool.Action, tool.Files = session.Edit, file
	case "apply_patch", "patch":
		tool.Action, tool.Files = session.Edit, jsonl.PatchedFiles(c.input.Get("patchText").Str)
	case "todowrite":
		tool.Action, tool.Todos = session.SetTodos, jsonl.Todos(c.input.Get("todos"), "content")
	}
	tool.Args = jsonl.Args(c.input, textArg)
	return e
}

func (c call) outcome(action session.Action) session.Outcome {
	exit := c.metadata.Get("exit")
	switch {
	case c.refused:
		return session.Refused
	case c.status == "error":
		return session.Failed
	case c.metadata.Get("status").Str == "running":
		return session.Running
	case action != session.Run:
		return session.Succeeded
	// A command that fails counts as completed. One that was killed has a signal, or a null for its status.
	case exit.Exists() && exit.Raw != "0", c.metadata.Get("timeout").Bool(), c.metadata.Get("signal").Exists():
		return session.Failed
	case !exit.Exists():
		return "" // opencode 1 does not record how a typed command ended
	}
	return session.Succeeded
}

// said returns what the user answered the call with.
func (c call) said() []session.Event {
	events := prompt(c.feedback)
	if c.name != "question" {
		return events
	}
	questions := c.input.Get("questions").Array()
	for i, picks := range c.metadata.Get("answers").Array() {
		var labels []string
		for _, pick := range picks.Array() {
			labels = append(labels, pick.Str)
		}
		if i < len(questions) && len(labels) > 0 {
			events = append(events, agent.Answer(questions[i].Get("question").Str, strings.Join(labels, ", ")))
		}
	}
	return events
}
