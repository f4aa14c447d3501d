// Package pilog reads the session records of pi, which OpenClaw writes too.
// [Probe] tells whose a file is, and [Events] reads one record, from a line or a row.
package pilog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// entry holds the members of a record that we use.
type entry struct {
	kind, id, summary  string
	timestamp, message gjson.Result
	// migrated is set if the id was made up when a file of version 1 was loaded, which puts it last.
	migrated bool
}

func gather(record gjson.Result) (e entry) {
	for key, member := range jsonl.Members(record.Raw) {
		switch key {
		case "type":
			e.kind = member.Parse().Str
		case "id":
			e.id, e.migrated = member.Parse().Str, e.message.Exists() || e.summary != ""
		case "timestamp":
			e.timestamp = member.Parse()
		case "message":
			e.message = member.Parse()
		case "summary":
			e.summary = member.Parse().Str
		}
	}
	return e
}

// Events returns what a record holds, and whether it is of a known kind. Each event
// has its time, an id, and an identity that it keeps in a fork and through a
// migration. Prompts are the owner's. The folder is the caller's to take from the header.
func Events(record gjson.Result) (events []session.Event, known bool) {
	e := gather(record)
	switch e.kind {
	case "message":
		events, known = messageEvents(e.message)
	case "compaction":
		events, known = []session.Event{{Kind: session.Summary, Origin: session.FromAssistant, Text: e.summary}}, true
	case "branch_summary":
		// It tells of a path that was given up: worth finding, but not the state of the work.
		events, known = []session.Event{{Kind: session.Result, Origin: session.FromTool, Text: e.summary}}, true
	case "session", "session_info", "model_change", "thinking_level_change", "usage", "label", "context_edit", "custom", "custom_message":
		return nil, true
	}
	events = slices.DeleteFunc(events, func(e session.Event) bool {
		return e.Tool == nil && e.Kind != session.Interrupt && strings.TrimSpace(e.Text) == ""
	})
	if len(events) > 0 {
		e.name(events)
	}
	return events, known
}

func (e entry) name(events []session.Event) {
	// Ids are eight hex digits, so unrelated sessions share some.
	identity := e.id + " " + e.timestamp.Raw
	if first := events[0]; e.id == "" || e.migrated {
		content := string(first.Kind)
		if first.Tool != nil {
			content += first.Tool.CallID
		} else {
			content += redact.Text(first.Text)
		}
		// A fork of version 1 stamps its copies anew, but not the messages in them.
		identity = session.Hash(cmp.Or(jsonl.Member(e.message.Raw, "timestamp").Raw, e.timestamp.Raw), content)
	}
	for i := range events {
		events[i].ID, events[i].Identity, events[i].Time = agent.NthID(cmp.Or(e.id, identity), i), agent.NthID(identity, i), jsonl.Time(e.timestamp)
	}
}

func messageEvents(message gjson.Result) (events []session.Event, known bool) {
	switch jsonl.Member(message.Raw, "role").Str {
	case "user":
		text := asTyped(jsonl.Text(jsonl.Member(message.Raw, "content")))
		return []session.Event{{Kind: session.Prompt, Origin: session.FromOwner, Text: text}}, true
	case "assistant":
		return assistantEvents(message), true
	case "toolResult":
		return resultEvents(message), true
	case "bashExecution":
		return typedCommand(message), true
	case "system", "custom", "hookMessage":
		return nil, true
	}
	return nil, false
}

// asTyped puts a skill's command back in place of the text that it expanded to.
func asTyped(text string) string {
	rest, isSkill := strings.CutPrefix(text, `<skill name="`)
	skill, _, _ := strings.Cut(rest, `"`)
	if _, request, closed := strings.Cut(rest, "\n</skill>"); isSkill && closed {
		return strings.TrimSpace("/skill:" + skill + " " + strings.TrimSpace(request))
	}
	return text
}

func assistantEvents(message gjson.Result) []session.Event {
	var ending []session.Event
	stop := jsonl.Member(message.Raw, "stopReason").Str
	switch stop {
	case "aborted":
		ending = []session.Event{{Kind: session.Interrupt, Origin: session.FromOwner}}
	case "error":
		ending = []session.Event{{Kind: session.Failure, Origin: session.FromTool, Text: cmp.Or(message.Get("errorMessage").Str, "API error")}}
	}
	content := jsonl.Member(message.Raw, "content")
	var calls []session.Event
	for block := range jsonl.Elements(content.Raw) {
		// The calls of a message that was cut short are never made.
		if ending == nil && jsonl.Member(string(block), "type").Str == "toolCall" {
			calls = append(calls, callEvent(block.Parse()))
		}
	}
	reply := session.Event{Kind: session.Reply, Origin: session.FromAssistant, Text: jsonl.Text(content), Interim: len(calls)+len(ending) > 0}
	return slices.Concat([]session.Event{reply}, calls, ending)
}
