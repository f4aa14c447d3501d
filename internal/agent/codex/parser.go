package codex

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// parser reads all three generations of rollout file. Each records messages
// twice, as the model saw them and as the user did. The user's view is read
// where there is one, since the model's is mixed with injected context.
type parser struct {
	Session   string `json:"session"`
	HasHeader bool   `json:"has_header,omitempty"`
	Subagent  bool   `json:"subagent,omitempty"`
	// These go with every event, since nothing is stored of a header that is read alone.
	Scripted bool   `json:"scripted,omitempty"`
	Parent   string `json:"parent,omitempty"`
	ForkOf   string `json:"fork_of,omitempty"`

	Paginated bool `json:"paginated,omitempty"`
	Enveloped bool `json:"enveloped,omitempty"`
	// OwnFrom is the first ordinal that is not a copy of the parent's history.
	OwnFrom int64 `json:"own_from,omitempty"`
	// Copying is set inside such a copy in a file without ordinals.
	Copying bool `json:"copying,omitempty"`
	// Copied is when the header, or the last line of the copy, was written.
	Copied time.Time `json:"copied,omitzero"`
	Turn   string    `json:"turn,omitempty"`
	// Place is what the next event says of where the session is.
	Place   session.Place `json:"place"`
	Remote  string        `json:"remote,omitempty"`
	Time    time.Time     `json:"time"`
	Unnamed agent.Namer   `json:"unnamed,omitempty"`
	// Calls are those that await their output, by call id.
	Calls map[string]openCall `json:"calls"`
	// Processes gives the call that started each command or script that is still running.
	Processes map[string]string `json:"processes"`

	batch *agent.Batch
}

func newParser(path string) *parser {
	// The file's name ends in the session's id, which serves if the header is torn.
	id, _, _ := strings.Cut(filepath.Base(path), ".jsonl")
	id = id[max(0, len(id)-uuidLength):]
	return &parser{Session: id, Calls: map[string]openCall{}, Processes: map[string]string{}}
}

const uuidLength = 36

// Record implements [jsonl.Parser].
func (p *parser) Record(record gjson.Result, batch *agent.Batch) bool {
	p.batch = batch
	if at := jsonl.Time(record.Get("timestamp")); !at.IsZero() {
		p.Time = at
	}
	kind, payload := record.Get("type").Str, record.Get("payload")
	if !payload.IsObject() {
		return !p.Enveloped && p.bareRecord(record)
	}
	p.Enveloped = true
	if !p.HasHeader && record.Get("ordinal").Exists() {
		p.Paginated = true // all that there is to go by, if the header is torn
	}
	// Where turns have no ids, only time tells: the copy is written with no pause after the header.
	if p.Copying && p.Turn == "" && p.Time.After(p.Copied) {
		p.Copying, p.Copied = p.Time.Sub(p.Copied) <= time.Second, p.Time
	}
	if p.OwnFrom > 0 && record.Get("ordinal").Int() < p.OwnFrom {
		return true
	}
	switch kind {
	case "session_meta":
		p.header(payload)
	case "event_msg":
		p.notification(payload)
	case "response_item":
		p.responseItem(payload)
	case "compacted":
		if text := payload.Get("message").Str; text != "" {
			p.add("", session.Event{Kind: session.Summary, Origin: session.FromAssistant, Text: text})
		}
	case "turn_context":
		p.enter(payload.Get("cwd").Str)
	case "world_state", "token_usage_record", "inter_agent_communication_metadata":
	default:
		return false
	}
	return true
}

// bareRecord reads the first generation, which has no envelope and no user's view.
func (p *parser) bareRecord(record gjson.Result) bool {
	switch record.Get("type").Str {
	case "":
		if !isBareHeader(record) {
			return record.Get("record_type").Exists()
		}
		p.header(record)
	case "message":
		p.bareMessage(record)
	default:
		return p.responseItem(record)
	}
	return true
}

// isBareHeader must not take the payload of a torn envelope for one, which names a folder.
func isBareHeader(record gjson.Result) bool {
	return len(record.Get("id").Str) == uuidLength && record.Get("timestamp").Exists() &&
		!record.Get("type").Exists() && !record.Get("role").Exists() && !record.Get("cwd").Exists()
}

func (p *parser) header(meta gjson.Result) {
	if p.HasHeader {
		// A second header opens a copy of the parent's history.
		p.Copying = !p.Paginated && isTimeOrdered(p.Session) && meta.Get("id").Str != p.Session
		if p.Time.After(p.Copied) {
			p.Copied = p.Time
		}
		return
	}
	p.HasHeader, p.Copied = true, p.Time
	p.Session = cmp.Or(meta.Get("id").Str, p.Session)
	p.Paginated = meta.Get("history_mode").Str == "paginated"
	p.OwnFrom = meta.Get("subagent_history_start_ordinal").Int()
	p.enter(meta.Get("cwd").Str)
	p.Place.Branch = redact.Text(meta.Get("git.branch").Str)
	p.Remote = redact.Text(project.WithoutCredentials(meta.Get("git.repository_url").Str))

	subagent := meta.Get("source.subagent")
	p.Subagent = subagent.Exists()
	p.Scripted = meta.Get("source").Str == "exec" || p.Subagent
	if forked := meta.Get("forked_from_id").Str; p.Subagent {
		p.Parent = cmp.Or(meta.Get("parent_thread_id").Str, subagent.Get("thread_spawn.parent_thread_id").Str, forked)
	} else {
		p.ForkOf = forked
	}
}

// enter notes the session's folder. Like all that the cursor holds, it is stored as it is.
func (p *parser) enter(dir string) { p.Place.Dir = cmp.Or(redact.Text(dir), p.Place.Dir) }

func (p *parser) startTurn(id string) {
	if id == "" {
		return
	}
	// Ids sort by time, so the copy ends at the first turn younger than the session.
	if !isTimeOrdered(id) || id >= p.Session {
		p.Copying = false
	}
	p.Turn, p.Unnamed = id, nil
	clear(p.Calls)
}

func isTimeOrdered(uuid string) bool { return len(uuid) == uuidLength && uuid[14] == '7' }

func (p *parser) part() *agent.Part {
	return p.batch.Part(session.Key{Agent: name, ID: p.Session})
}

// add appends an event, and names it if id is empty.
func (p *parser) add(id string, e session.Event) {
	if p.Copying {
		return
	}
	if id == "" {
		id = p.Unnamed.Name(p.Turn, string(e.Kind), e.Text)
	}
	// Some model servers number their ids anew in each session. A copy of a
	// turn in a fork keeps the turn's id.
	e.ID, e.Identity = id, id+" "+p.Session
	if len(p.Turn) == uuidLength {
		e.Identity = id + " " + p.Turn
	}
	e.Time, e.Place = p.Time, p.Place
	if p.Subagent && e.Origin == session.FromOwner {
		e.Origin = session.FromAssistant
	}
	part := p.part()
	part.Session.Scripted, part.Session.Parent, part.Session.ForkOf = p.Scripted, p.Parent, p.ForkOf
	part.Remote, part.Events = p.Remote, append(part.Events, e)
	p.Place.Branch = "" // the header's branch is true only of the start
}
