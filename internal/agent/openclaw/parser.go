package openclaw

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/agent/pilog"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// parser reads one session's records, which are pi's with a few more.
type parser struct {
	// Began is the time in the header.
	Began  time.Time `json:"began,omitzero"`
	Parent string    `json:"parent,omitempty"`
	Cost   float64   `json:"cost,omitempty"`
	Dir    string    `json:"dir,omitempty"`
	// Polled is set during a turn that OpenClaw began by itself.
	Polled bool `json:"polled,omitempty"`
	// Owned is set in a direct chat whose last message was the owner's.
	Owned bool `json:"owned,omitempty"`

	id       string
	archived bool
	entry    entry
	// audience is that of all turns, or "" if each has its own.
	audience session.Audience
	settings settings
}

// newParser takes an entry with no conversation for a transcript whose key is lost.
func newParser(id string, e entry, all entries, s settings) *parser {
	p := &parser{id: id, entry: e, audience: e.audience(), settings: s}
	if e.Type == session.SubagentChat {
		parent := all.of(e.spawnedBy)
		p.Parent, p.audience = parent.current, cmp.Or(parent.audience(), session.Unknown)
	}
	return p
}

// Reread implements [jsonl.Rereader].
func (p *parser) Reread(state []byte) {
	var before parser
	_ = json.Unmarshal(state, &before) // there is none at a first reading
	p.Began, p.Parent = before.Began, cmp.Or(before.Parent, p.Parent)
}

// describe returns the session, as far as it has been read.
func (p *parser) describe() session.Session {
	s := session.Session{
		Key: session.Key{Agent: name, ID: p.id}, Chat: p.entry.Chat, Parent: p.Parent,
		Scripted: p.entry.Type == session.CronChat, Cost: p.Cost, Archived: p.archived,
	}
	if s.Conversation = cmp.Or(s.Conversation, p.id); s.Type == session.DirectChat {
		s.Channel = cmp.Or(s.Channel, p.entry.lastChannel)
	}
	return s
}

// Record implements [jsonl.Parser].
func (p *parser) Record(record gjson.Result, batch *agent.Batch) bool {
	events, known := p.events(record)
	if len(events) > 0 {
		s := p.describe()
		part := batch.Part(s.Key)
		part.Session, part.Events = s, append(part.Events, events...)
	}
	return known
}

func (p *parser) events(record gjson.Result) (events []session.Event, known bool) {
	message := jsonl.Member(record.Raw, "message")
	switch jsonl.Member(record.Raw, "type").Str {
	case "leaf":
		return nil, true
	case "reset":
		events, known = resetAt(record), true
	case "session":
		// A file that was moved away begins again under the same id.
		began := jsonl.Time(record.Get("timestamp"))
		if known = true; !p.Began.IsZero() && !began.Equal(p.Began) {
			events = resetAt(record)
		}
		p.Began, p.Dir = began, redact.Text(record.Get("cwd").Str)
	default:
		// What is delivered is logged again. The first is a reply here, or in a subagent's or a job's session.
		if jsonl.Member(message.Raw, "model").Str == "delivery-mirror" {
			return nil, true
		}
		p.Cost += jsonl.Member(message.Raw, "usage").Get("cost.total").Float()
		events, known = pilog.Events(record)
	}
	kept := events[:0]
	for _, e := range events {
		if e.Dir, e.Audience = p.Dir, p.audience; p.Owned {
			e.Audience = session.OwnerOnly
		}
		if p.complete(&e, message) {
			kept = append(kept, e)
		}
	}
	return kept, known
}

func resetAt(record gjson.Result) []session.Event {
	at := record.Get("timestamp")
	id := cmp.Or(record.Get("id").Str, "reset")
	return []session.Event{{ID: id, Identity: id + " " + at.Raw, Time: jsonl.Time(at), Kind: session.Reset, Origin: session.FromTool}}
}

// complete says whose an event is, and reports whether it is worth keeping.
func (p *parser) complete(e *session.Event, message gjson.Result) bool {
	switch e.Kind {
	case session.Prompt:
		return p.prompt(e, message)
	case session.Interrupt:
		e.Origin = session.FromTool // anyone in the chat, or a reset, may have stopped it
	case session.Reply:
		e.Text = withoutReplyTag(e.Text)
		if e.Text == "HEARTBEAT_OK" || p.Polled && e.Text == "NO_REPLY" {
			return false
		}
	}
	if p.Polled {
		e.Audience = cmp.Or(e.Audience, session.OwnerOnly) // and not that of whoever wrote last
	}
	return true
}

// withoutReplyTag drops the likes of "[[reply_to_current]]", which tells the channel to quote a message.
func withoutReplyTag(text string) string {
	if tag, rest, ok := strings.Cut(text, "]]"); ok && strings.HasPrefix(tag, "[[reply_to") {
		text = rest
	}
	return strings.TrimSpace(text)
}

func (p *parser) prompt(e *session.Event, message gjson.Result) bool {
	var from sender
	e.Text, from = readPrompt(message, e.Text)
	_, job, task, isJob := cronTask(e.Text)
	// A person who types OpenClaw's words is still a person.
	asked := from.id != "" || isJob && p.entry.Type == session.CronChat
	switch p.Polled = !asked && (isPoll(e.Text) || isNotice(message, e.Text)); {
	case p.Polled:
		e.Kind, e.Origin, e.Audience = session.Result, session.FromTool, cmp.Or(e.Audience, session.OwnerOnly)
		return !isPoll(e.Text)
	case p.entry.Type == session.CronChat:
		e.Text, p.entry.Name = task, cmp.Or(p.entry.Name, job)
	case p.entry.Type == session.SubagentChat:
		e.Text, _ = subagentTask(e.Text)
		e.Origin = session.FromAssistant
	default:
		p.attribute(e, from)
	}
	return e.Text != ""
}

// attribute gives a person's message its author, origin and audience.
func (p *parser) attribute(e *session.Event, from sender) {
	chat := p.entry
	channel := cmp.Or(from.channel, chat.Channel, chat.lastChannel)
	if e.Author, e.Sender = from.name, from.id; chat.Type == session.DirectChat {
		e.Author, e.Sender = cmp.Or(e.Author, chat.Name), cmp.Or(e.Sender, chat.peer)
	}
	owner := from.owner || !from.judged && p.settings.isOwner(channel, e.Sender)
	if !from.external && chat.Type != session.DirectChat {
		// With no trace of a sender, it was typed at the gateway, unless this is an old version's direct message.
		owner = from.client || chat.Type == session.MainChat && isOperator(chat.lastChannel)
	}
	if !owner {
		e.Origin = session.FromPerson
	}
	switch p.Owned = owner && chat.Type == session.DirectChat && strings.EqualFold(e.Sender, chat.peer); {
	case p.Owned, owner && chat.Type == session.MainChat:
		e.Audience = session.OwnerOnly
	case chat.Type == session.MainChat:
		e.Audience = contact(channel, e.Sender)
	default:
		e.Audience = p.audience
	}
}
