package pi

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/agent/pilog"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

type parser struct {
	Session string `json:"session"`
	ForkOf  string `json:"fork_of,omitempty"`
	Dir     string `json:"dir,omitempty"`
	Tree    tree   `json:"tree"`
}

// idOf returns the id of the session in a file, as far as the name tells.
func idOf(path string) string {
	if id, named := pilog.IDInName(path); named {
		return id
	}
	return strings.TrimSuffix(filepath.Base(path), ending)
}

// Record implements [jsonl.Parser].
func (p *parser) Record(record gjson.Result, batch *agent.Batch) bool {
	switch jsonl.Member(record.Raw, "type").Str {
	case "session":
		p.Session, p.Dir = cmp.Or(record.Get("id").Str, p.Session), redact.Text(record.Get("cwd").Str)
		p.ForkOf, _ = pilog.IDInName(cmp.Or(record.Get("parentSession").Str, record.Get("branchedFrom").Str))
		return true
	case "session_info":
		p.part(batch).Session.Title = record.Get("name").Str
	}
	events, known := pilog.Events(record)
	entry := jsonl.Member(record.Raw, "id").Str
	if parent := jsonl.Member(record.Raw, "parentId"); entry != "" && parent.Exists() {
		left, rejoined := p.Tree.moveTo(parent.Str, entry)
		p.Tree.add(entry, len(events) > 0 && events[0].Kind == session.Prompt)
		events = append(rewinds(left, record), events...)
		retract(p.part(batch), rejoined)
	}
	part := p.part(batch)
	for _, e := range events {
		e.Dir = p.Dir
		part.Events = append(part.Events, e)
	}
	return known
}

func (p *parser) part(batch *agent.Batch) *agent.Part {
	part := batch.Part(session.Key{Agent: name, ID: p.Session})
	part.Session.ForkOf = p.ForkOf
	return part
}

func rewinds(ids []string, record gjson.Result) []session.Event {
	var events []session.Event
	for _, id := range ids {
		events = append(events, session.Event{ID: id, Time: jsonl.Time(record.Get("timestamp")), Kind: session.Rewind, Origin: session.FromOwner})
	}
	return events
}

// retract withdraws events, whether they are stored or still in the part.
func retract(part *agent.Part, ids []string) {
	if len(ids) > 0 {
		part.Retract = append(part.Retract, ids...)
		part.Events = slices.DeleteFunc(part.Events, func(e session.Event) bool { return slices.Contains(ids, e.ID) })
	}
}
