package claudecode

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/safefile"
	"github.com/baton/baton/session"
)

func callEvent(b block) session.Event {
	input := b.input.Parse()
	tool := &session.Tool{CallID: b.callID, Name: b.tool}
	event := session.Event{Kind: session.Call, Origin: session.FromAssistant, Tool: tool}
	textArg := ""
	switch tool.Name {
	case "Bash", "PowerShell":
		tool.Action, textArg = session.Run, "command"
	case "ExitPlanMode":
		event.Kind, textArg = session.Plan, "plan"
	case "Read":
		tool.Action, tool.Files = session.Read, []string{input.Get("file_path").Str}
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		tool.Action, tool.Files = session.Edit, []string{cmp.Or(jsonl.Member(input.Raw, "file_path").Str, jsonl.Member(input.Raw, "notebook_path").Str)}
	case "TodoWrite":
		tool.Action, tool.Todos = session.SetTodos, jsonl.Todos(input.Get("todos"), "content")
	case "TaskUpdate":
		tool.Action, tool.Todos = session.UpdateTodos, []session.Todo{{
			ID: input.Get("taskId").String(), Text: input.Get("subject").Str, Status: session.TodoStatus(input.Get("status").Str),
		}}
	}
	if textArg != "" {
		event.Text = jsonl.Member(input.Raw, textArg).Str
	}
	tool.Args = jsonl.Args(input, textArg)
	return event
}

// resultEvents returns a tool's result, and after it whatever the user said in it.
func (p *parser) resultEvents(r *record, b block) []session.Event {
	tool := &session.Tool{CallID: b.callID, Outcome: session.Succeeded}
	result := session.Event{Kind: session.Result, Origin: session.FromTool, Text: b.output.Text(), Tool: tool}
	var said []session.Event
	if b.failed {
		tool.Outcome = session.Failed
		rejected := strings.HasPrefix(result.Text, "The user doesn't want to")
		if rejected || r.denied || strings.HasPrefix(result.Text, "[Request interrupted") {
			tool.Outcome = session.Refused
		}
		if _, reason, given := strings.Cut(result.Text, "the user said:"); given && rejected {
			reason, _, _ = strings.Cut(reason, "\n\nNote: ")
			said = typedEvents(r, cmp.Or(r.feedback, reason))
		} else if r.personsWords && !rejected {
			said = typedEvents(r, cmp.Or(r.feedback, result.Text))
		}
	}
	for key, value := range r.toolResult.Members() {
		switch key {
		case "file":
			tool.Action = session.Read
		case "backgroundTaskId":
			tool.Outcome = session.Running
		case "isAsync":
			if value.Bool() {
				tool.Outcome = session.Running
			}
		case "interrupted":
			if value.Bool() {
				tool.Outcome = session.Refused
			}
		case "task":
			if subject := value.Member("subject").Str(); subject != "" && !value.Member("status").Exists() {
				tool.Action = session.UpdateTodos
				tool.Todos = []session.Todo{{ID: value.Member("id").Parse().String(), Text: subject, Status: session.TodoPending}}
			}
		case "plan":
			// The user may have edited the plan before approving it.
			tool.Args = []session.Arg{{Name: "plan", Value: value.Str()}}
		case "answers":
			said = answerEvents(value.Parse())
		case "persistedOutputPath":
			result.Text = cmp.Or(p.persistedOutput(value.Str()), result.Text)
		}
	}
	return append([]session.Event{result}, said...)
}

func answerEvents(answers gjson.Result) []session.Event {
	var events []session.Event
	for _, answer := range jsonl.Args(answers) {
		events = append(events, agent.Answer(answer.Name, answer.Value))
	}
	return events
}

// persistedOutput returns a large output of which the transcript has only a
// preview. It looks beside the transcript alone, whatever path was recorded.
func (p *parser) persistedOutput(recorded string) string {
	const tooLarge = 64 << 20
	own, _, _ := strings.Cut(strings.TrimSuffix(p.path, ending), string(filepath.Separator)+"subagents"+string(filepath.Separator))
	path := filepath.Join(own, "tool-results", recorded[strings.LastIndexAny(recorded, `/\`)+1:])
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > tooLarge {
		return ""
	}
	data, _ := safefile.Read(path)
	return string(data)
}
