package claudecode

import (
	"cmp"
	"path/filepath"
	"strings"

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

// Skim implements [jsonl.Skimmer].
func (p *parser) Skim(fields []jsonl.Field, batch *agent.Batch) bool {
	r := &record{}
	r.gather(fields)
	var events []session.Event
	switch r.kind {
	case "user":
		events = p.userEvents(r)
	case "assistant":
		events = assistantEvents(r)
	case "attachment":
		if r.attachment.Member("type").Str() == "queued_command" {
			events = typedEvents(r, r.attachment.Member("prompt").Text())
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
		r.uuid = p.Unnamed.Name(p.Session, r.time.String(), r.message.Parse().Raw, events[0].Text)
	}
	if r.branch == "HEAD" {
		r.branch = "" // detached, so the last named branch stands
	}
	part.Session.Scripted = part.Session.Scripted || r.entrypoint == "sdk-cli"
	for i, e := range events {
		e.ID, e.Time, e.Dir, e.Branch = agent.NthID(r.uuid, i), r.time, r.dir, r.branch
		if r.sidechain && e.Origin == session.FromOwner {
			e.Origin = session.FromAssistant
		}
		part.Events = append(part.Events, e)
	}
}

func assistantEvents(r *record) []session.Event {
	m := messageOf(r.message)
	if r.apiError {
		return []session.Event{{Kind: session.Failure, Origin: session.FromTool, Text: m.content.Text()}}
	}
	// The client itself writes these, such as "No response requested."
	if m.model == "<synthetic>" {
		return nil
	}
	var events []session.Event
	for b := range m.blocks {
		if b.kind == "tool_use" {
			events = append(events, callEvent(b))
		} else if strings.TrimSpace(b.text) != "" {
			events = append(events, session.Event{Kind: session.Reply, Origin: session.FromAssistant, Text: b.text, Interim: m.stopReason == "tool_use"})
		}
	}
	return events
}

func systemEvents(r *record) []session.Event {
	switch r.subtype {
	case "away_summary":
		text := strings.TrimSuffix(r.content.Str(), " (disable recaps in /config)")
		return []session.Event{{Kind: session.Recap, Origin: session.FromAssistant, Text: text}}
	case "api_error":
		return []session.Event{{Kind: session.Failure, Origin: session.FromTool, Text: cmp.Or(r.failure.Member("formatted").Str(), "API error")}}
	}
	return nil
}
