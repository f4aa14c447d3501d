package gemini

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// What the client says in the model's name.
const (
	afterSummary   = "Got it. Thanks for the additional context!"
	afterContext   = "Got it. Thanks for the context!"
	afterInterrupt = "[The previous response was interrupted before it completed.]"
)

// copies tells new messages from old ones. When the client compacts or trims the history, it
// writes what remains again with new ids and no flag. Only a copied reply shows it, by naming no model.
type copies struct {
	// Said holds the mark of every prompt and reply.
	Said map[string]bool `json:"said,omitempty"`
	// Copying is set from the first copied reply to the end of the copies.
	Copying bool `json:"copying,omitempty"`
	// Last is the message before, if it was taken for a prompt, and Repeats is set if it had been said before.
	Last    string `json:"last,omitempty"`
	Repeats bool   `json:"repeats,omitempty"`
}

// hear notes a text, and reports whether it had been said before.
func (c *copies) hear(text string) (again bool) {
	if c.Said == nil {
		c.Said = map[string]bool{}
	}
	mark := markOf(text)
	again, c.Said[mark] = c.Said[mark], true
	return again
}

// isCopy reports whether a message of the model's is the client's doing. If so, the prompt before it may not be one.
func (p *parser) isCopy(m message, text string) bool {
	last, repeats := p.Last, p.Repeats
	p.Last, p.Repeats = "", false
	again := p.hear(text)
	if !m.content.Get("0").IsObject() || m.model != "" || m.calls.Exists() || p.isRecent(m.id) {
		p.Copying = false
		return false
	}
	switch {
	case text == afterInterrupt, text == afterContext:
		return true
	case text == afterSummary:
		if summary, found := p.prompt(last); found {
			p.unprompt(last)
			summary.Kind, summary.Origin = session.Summary, session.FromAssistant
			p.put(summary)
		}
	case text != "" && !again:
		return false // from a saved chat, or all that is left of the original
	case repeats:
		p.unprompt(last)
	}
	p.Copying = true
	return true
}

func (p *parser) unprompt(id string) {
	p.withdraw(id)
	p.Turns = slices.DeleteFunc(p.Turns, func(t turn) bool { return t.Prompt == id })
}

// prompt returns a prompt that has been passed on. The cursor cannot hold its text, so
// where a reading ended just after it, it is looked up in the file.
func (p *parser) prompt(id string) (e session.Event, found bool) {
	if id == "" {
		return e, false
	}
	for _, e := range slices.Backward(p.part().Events) {
		if e.ID == id {
			return e, true
		}
	}
	search := &promptSearch{id: id}
	err := jsonl.Read(context.Background(), p.path, nil, search, func(agent.Batch) error { return nil })
	return search.found, err == nil && search.found.Text != ""
}

type promptSearch struct {
	id    string
	found session.Event
}

// Record implements [jsonl.Parser].
func (s *promptSearch) Record(record gjson.Result, _ *agent.Batch) bool {
	if jsonl.Member(record.Raw, "id").Str == s.id {
		m := gather(record)
		s.found = session.Event{ID: m.id, Time: m.time, Text: typed(m.content)}
	}
	return true
}
