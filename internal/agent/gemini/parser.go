package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// remembered is how many events and turns a later line can still change.
const remembered = 64

// parser follows a change log. The log is of what the model is to see next, so what it
// removes or shortens is kept here, and what it adds again under new ids is left out.
type parser struct {
	path  string
	batch *agent.Batch

	Session  string `json:"session,omitempty"`
	Parent   string `json:"parent,omitempty"`
	Subagent bool   `json:"subagent,omitempty"`
	// Project is the hash of the session's folder, and Dir that folder once it has been looked for.
	Project string  `json:"project,omitempty"`
	Dir     *string `json:"dir,omitempty"`
	// Recent are the last events, since a message is written again whenever it gains something.
	Recent []version `json:"recent,omitempty"`
	Turns  []turn    `json:"turns,omitempty"`
	// Time is that of the last message.
	Time time.Time `json:"time,omitzero"`
	copies
}

type version struct {
	ID   string `json:"id"`
	Mark string `json:"mark,omitempty"`
}

type turn struct {
	Prompt   string `json:"prompt"`
	Answered bool   `json:"answered,omitempty"`
}

// markOf stands for a text in the cursor, where the hash of a short secret could be reversed by trial.
func markOf(text string) string { return session.Hash(redact.Text(text))[:10] }

// Record implements [jsonl.Parser].
func (p *parser) Record(record gjson.Result, batch *agent.Batch) bool {
	p.batch = batch
	for key, member := range jsonl.Members(record.Raw) {
		switch key {
		case "id":
			return p.message(record)
		case "sessionId":
			p.header(record)
			return p.metadata(record)
		case "$set":
			return p.metadata(member.Parse())
		case "$patch":
			p.Copying = false
			return true
		case "$rewindTo":
			p.rewind(member.Parse().Str)
			return true
		}
	}
	return false
}

func (p *parser) header(record gjson.Result) {
	p.Session, p.Project = record.Get("sessionId").Str, record.Get("projectHash").Str
	p.Subagent = record.Get("kind").Str == "subagent"
	if above := filepath.Dir(p.path); p.Subagent && filepath.Base(filepath.Dir(above)) == chatsFolder {
		p.Parent = filepath.Base(above)
	}
}

// metadata reads a header or a change to it, either of which may hold a whole list of messages.
func (p *parser) metadata(fields gjson.Result) (known bool) {
	known = true
	if messages := fields.Get("messages"); messages.IsArray() {
		for _, message := range messages.Array() {
			// A document that is being written ends in the middle of one.
			known = jsonl.IsRecord(message.Raw) && p.message(message) && known
		}
		p.Copying = false
	}
	// A subagent's summary is its result.
	if title := fields.Get("summary").Str; title != "" && !p.Subagent {
		p.part().Session.Title = title
	}
	return known
}

// rewind takes back the turns from a prompt on. The client also rewinds by itself, over a
// request that failed or was stopped, and that one is still wanted.
func (p *parser) rewind(prompt string) {
	first := slices.IndexFunc(p.Turns, func(t turn) bool { return t.Prompt == prompt })
	if first < 0 {
		return
	}
	gone := p.Turns[first:]
	p.Turns, p.Copying = p.Turns[:first], false
	if len(gone) == 1 && !gone[0].Answered {
		return
	}
	for i := range gone {
		p.put(session.Event{ID: prompt + ".rewind" + strconv.Itoa(i+1), Time: p.Time, Kind: session.Rewind, Origin: session.FromOwner})
	}
}

func (p *parser) part() *agent.Part {
	p.Session = cmp.Or(p.Session, strings.TrimSuffix(filepath.Base(p.path), filepath.Ext(p.path)))
	part := p.batch.Part(session.Key{Agent: name, ID: p.Session})
	part.Session.Parent = p.Parent
	return part
}

// dir is not asked for before the first event, as until then the file has nothing to find it by.
func (p *parser) dir() string {
	if p.Dir == nil {
		p.Dir = new(redact.Text(projectOf(p.path, p.Project)))
	}
	return *p.Dir
}

func (p *parser) identity(id string) string { return p.Session + "/" + id }

func (p *parser) isRecent(id string) bool {
	return slices.ContainsFunc(p.Recent, func(v version) bool { return v.ID == id })
}

// put adds an event unless it has just been added. If it has changed since, the later version wins.
func (p *parser) put(e session.Event) (added bool) {
	now := version{ID: e.ID}
	switch {
	case e.Kind == session.Result: // later versions are only shortened
	case e.Tool != nil:
		now.Mark = markOf(e.Text + strings.Join(e.Tool.Files, "\n"))
	default:
		now.Mark = markOf(e.Text)
	}
	if slices.Contains(p.Recent, now) {
		return false
	}
	p.withdraw(e.ID)
	p.Recent = append(p.Recent[max(0, len(p.Recent)-remembered):], now)
	if p.Subagent && e.Origin == session.FromOwner {
		e.Origin = session.FromAssistant
	}
	part := p.part()
	e.Identity, e.Dir = p.identity(e.ID), p.dir()
	part.Events = append(part.Events, e)
	return true
}

// withdraw takes back a recent event, from this batch or else from the store.
func (p *parser) withdraw(id string) {
	if !p.isRecent(id) {
		return
	}
	p.Recent = slices.DeleteFunc(p.Recent, func(v version) bool { return v.ID == id })
	part := p.part()
	if i := slices.IndexFunc(part.Events, func(e session.Event) bool { return e.ID == id }); i >= 0 {
		part.Events = slices.Delete(part.Events, i, i+1)
	} else {
		part.Retract = append(part.Retract, p.identity(id))
	}
}
