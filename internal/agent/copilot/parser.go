package copilot

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

type parser struct {
	Session string        `json:"session"`
	Place   session.Place `json:"place"`
	Remote  string        `json:"remote,omitempty"`
	// Calls are those that await their result, by id.
	Calls map[string]call `json:"calls"`
	// Shells gives the call that began each command that is still running.
	Shells  map[string]string `json:"shells"`
	Unnamed agent.Namer       `json:"unnamed,omitempty"`
}

func newParser(path string) *parser {
	id := strings.TrimSuffix(filepath.Base(path), ".jsonl")
	if filepath.Base(path) == eventsFile {
		id = filepath.Base(filepath.Dir(path))
	}
	return &parser{Session: id, Calls: map[string]call{}, Shells: map[string]string{}}
}

// Record implements [jsonl.Parser].
func (p *parser) Record(record gjson.Result, batch *agent.Batch) bool {
	kind, data := jsonl.Member(record.Raw, "type").Str, jsonl.Member(record.Raw, "data")
	var events []session.Event
	one := func(kind session.Kind, origin session.Origin, text string) {
		if strings.TrimSpace(text) != "" {
			events = []session.Event{{Kind: kind, Origin: origin, Text: text}}
		}
	}
	switch kind {
	case "session.start":
		p.Session = cmp.Or(data.Get("sessionId").Str, p.Session)
		p.enter(data.Get("context"))
	case "session.resume":
		p.enter(data.Get("context"))
	case "session.context_changed":
		p.enter(data)
	case "session.title_changed":
		p.part(batch, "").Session.Title = data.Get("title").Str
	case "user.message":
		if origin, said := originOf(data); said {
			one(session.Prompt, origin, data.Get("content").Str)
		}
	case "assistant.message":
		if one(session.Reply, session.FromAssistant, data.Get("content").Str); events != nil {
			events[0].Interim = data.Get("toolRequests.0").Exists()
		}
	case "session.task_complete":
		one(session.Reply, session.FromAssistant, data.Get("summary").Str)
	case "tool.execution_start":
		events = p.callEvents(data, session.FromAssistant)
	case "tool.user_requested":
		events = p.callEvents(data, session.FromOwner)
	case "tool.execution_complete":
		events = p.resultEvents(data)
	case "system.notification":
		events = p.noticeEvents(data)
	case "session.compaction_complete":
		one(session.Summary, session.FromAssistant, data.Get("summaryContent").Str)
	case "session.error":
		one(session.Failure, session.FromTool, data.Get("message").Str)
	case "abort":
		one(session.Interrupt, session.FromOwner, cmp.Or(data.Get("reason").Str, kind))
	default:
		// There are scores of others, all named so, and none holds anything new.
		return data.IsObject() && (strings.Contains(kind, ".") || kind == "blob")
	}
	if len(events) > 0 {
		p.add(record, cmp.Or(record.Get("agentId").Str, data.Get("parentToolCallId").Str), events, batch)
	}
	return true
}

// originOf says who wrote a user message, and reports false for what the client slipped in, such as a skill.
func originOf(message gjson.Result) (session.Origin, bool) {
	switch source := message.Get("source").Str; {
	case strings.HasPrefix(source, "agent-"):
		return session.FromAssistant, true
	case strings.HasPrefix(source, "schedule-"):
		return session.FromTool, true
	default:
		typed := source == "" || source == "user" || strings.HasPrefix(source, "command-")
		return session.FromOwner, typed && !message.Get("isAutopilotContinuation").Bool()
	}
}

func (p *parser) enter(context gjson.Result) {
	p.Place = session.Place{Dir: redact.Text(cmp.Or(context.Get("cwd").Str, p.Place.Dir)), Branch: redact.Text(context.Get("branch").Str)}
	if p.Place.Branch == "HEAD" {
		p.Place.Branch = "" // detached, so the last named branch stands
	}
	if repository := context.Get("repository").Str; repository != "" {
		p.Remote = redact.Text("https://" + cmp.Or(context.Get("repositoryHost").Str, "github.com") + "/" + repository)
	}
}

func (p *parser) part(batch *agent.Batch, subagent string) *agent.Part {
	part := batch.Part(session.Key{Agent: name, ID: cmp.Or(subagent, p.Session)})
	if part.Remote = p.Remote; subagent != "" {
		part.Session.Parent = p.Session
	}
	return part
}

func (p *parser) add(record gjson.Result, subagent string, events []session.Event, batch *agent.Batch) {
	id := record.Get("id").Str
	if id == "" {
		id = p.Unnamed.Name(p.Session, record.Raw)
	}
	part := p.part(batch, subagent)
	for i, e := range events {
		e.ID, e.Time, e.Dir = agent.NthID(id, i), jsonl.Time(record.Get("timestamp")), p.Place.Dir
		if subagent != "" && e.Origin == session.FromOwner {
			e.Origin = session.FromAssistant
		}
		// The branch is given once, so that a later one from a hook or from git's output stands.
		e.Branch, p.Place.Branch = p.Place.Branch, ""
		part.Events = append(part.Events, e)
	}
}
