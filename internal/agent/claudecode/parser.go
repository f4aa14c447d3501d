package claudecode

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

type parser struct {
	path string
	// Session is the id of the last conversation record; titles may lack one.
	Session string      `json:"session,omitempty"`
	Named   bool        `json:"named,omitempty"`
	Unnamed agent.Namer `json:"unnamed,omitempty"`
}

// record holds the members that we use. They are gathered in one pass, since a
// search for each would cross the large ones again and again.
type record struct {
	kind, subtype, uuid, session, subagent string
	dir, branch, entrypoint, title         string
	// feedback is what the user typed when turning a call down.
	feedback string
	time     time.Time

	sidechain, meta, summary, apiError, denied, automatic bool
	// personsWords is set when a refusal's text holds what the user said.
	personsWords                                      bool
	message, attachment, content, toolResult, failure gjson.Result
}

func gather(raw gjson.Result) *record {
	r := &record{}
	for key, member := range jsonl.Members(raw.Raw) {
		switch value := member.Parse(); key {
		case "type":
			if r.kind = value.Str; isBookkeeping(r.kind) {
				return r
			}
		case "subtype":
			r.subtype = value.Str
		case "uuid":
			r.uuid = value.Str
		case "sessionId":
			r.session = value.Str
		case "agentId":
			r.subagent = value.Str
		case "cwd":
			r.dir = value.Str
		case "gitBranch":
			r.branch = value.Str
		case "entrypoint":
			r.entrypoint = value.Str
		case "customTitle", "aiTitle", "summary":
			r.title = value.Str
		case "timestamp":
			r.time = jsonl.Time(value)
		case "isSidechain":
			r.sidechain = value.Bool()
		case "isMeta":
			r.meta = value.Bool()
		case "isCompactSummary":
			r.summary = value.Bool()
		case "isApiErrorMessage":
			r.apiError = value.Bool()
		case "toolDenialKind":
			r.denied = true
		case "userFeedback":
			r.feedback = value.Str
		case "holdsPersonsWords":
			r.personsWords = value.Bool()
		case "promptSource":
			r.automatic = value.Str == "system"
		case "message":
			r.message = value
		case "attachment":
			r.attachment = value
		case "content":
			r.content = value
		case "error":
			r.failure = value
		case "toolUseResult":
			r.toolResult = value
		}
	}
	return r
}

// isBookkeeping knows the records that hold nothing new. Several repeat prompts and calls.
func isBookkeeping(kind string) bool {
	switch kind {
	case "queue-operation", "last-prompt", "call-started", "tools-used", "cost-state", "mode", "permission-mode",
		"atis-latch", "progress", "pr-link", "agent-name", "agent-color", "agent-setting", "tag", "worktree-state":
		return true
	}
	return strings.HasPrefix(kind, "api-request") || strings.HasPrefix(kind, "file-history-")
}

// Record implements [jsonl.Parser].
func (p *parser) Record(raw gjson.Result, batch *agent.Batch) bool {
	r := gather(raw)
	var events []session.Event
	switch r.kind {
	case "user":
		events = p.userEvents(r)
	case "assistant":
		events = assistantEvents(r)
	case "attachment":
		if r.attachment.Get("type").Str == "queued_command" {
			events = typedEvents(r, jsonl.Text(r.attachment.Get("prompt")))
		}
	case "system":
		events = systemEvents(r)
	case "custom-title", "ai-title", "summary":
		if r.kind == "custom-title" || !p.Named {
			p.part(r, batch).Session.Title = r.title
			p.Named = r.kind == "custom-title"
		}
	default:
		return isBookkeeping(r.kind)
	}
	if len(events) > 0 {
		p.add(r, events, p.part(r, batch))
	}
	return r.message.Exists() || (r.kind != "user" && r.kind != "assistant")
}

func (p *parser) part(r *record, batch *agent.Batch) *agent.Part {
	p.Session = cmp.Or(r.session, p.Session, strings.TrimSuffix(filepath.Base(p.path), ending))
	if !r.sidechain {
		return batch.Part(session.Key{Agent: name, ID: p.Session})
	}
	// A subagent's records carry the id of its parent.
	part := batch.Part(session.Key{Agent: name, ID: "agent-" + cmp.Or(r.subagent, p.Session)})
	part.Session.Parent = p.Session
	return part
}

func (p *parser) add(r *record, events []session.Event, part *agent.Part) {
	if r.uuid == "" {
		r.uuid = p.Unnamed.Name(p.Session, r.time.String(), r.message.Raw, events[0].Text)
	}
	if r.branch == "HEAD" {
		r.branch = "" // detached, so the last named branch stands
	}
	part.Session.Scripted = part.Session.Scripted || r.entrypoint == "sdk-cli"
	for i, e := range events {
		e.ID, e.Time, e.Dir, e.Branch = r.uuid, r.time, r.dir, r.branch
		if i > 0 {
			e.ID += "." + strconv.Itoa(i+1)
		}
		if r.sidechain && e.Origin == session.FromOwner {
			e.Origin = session.FromAssistant
		}
		part.Events = append(part.Events, e)
	}
}

func assistantEvents(r *record) []session.Event {
	content := jsonl.Member(r.message.Raw, "content")
	if r.apiError {
		return []session.Event{{Kind: session.Failure, Origin: session.FromTool, Text: jsonl.Text(content)}}
	}
	// The client itself writes these, such as "No response requested."
	if jsonl.Member(r.message.Raw, "model").Str == "<synthetic>" {
		return nil
	}
	var events []session.Event
	for _, block := range blocksOf(content) {
		if block.Get("type").Str == "tool_use" {
			events = append(events, callEvent(block))
		} else if text := cmp.Or(block.Str, jsonl.Member(block.Raw, "text").Str); strings.TrimSpace(text) != "" {
			interim := jsonl.Member(r.message.Raw, "stop_reason").Str == "tool_use"
			events = append(events, session.Event{Kind: session.Reply, Origin: session.FromAssistant, Text: text, Interim: interim})
		}
	}
	return events
}

// blocksOf returns a message's content as a list, even where it is one string.
func blocksOf(content gjson.Result) (blocks []gjson.Result) {
	if !content.IsArray() {
		return content.Array()
	}
	for block := range jsonl.Elements(content.Raw) {
		blocks = append(blocks, block.Parse())
	}
	return blocks
}

func systemEvents(r *record) []session.Event {
	switch r.subtype {
	case "away_summary":
		text := strings.TrimSuffix(r.content.Str, " (disable recaps in /config)")
		return []session.Event{{Kind: session.Recap, Origin: session.FromAssistant, Text: text}}
	case "api_error":
		return []session.Event{{Kind: session.Failure, Origin: session.FromTool, Text: cmp.Or(r.failure.Get("formatted").Str, "API error")}}
	}
	return nil
}
