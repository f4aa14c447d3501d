package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// record is a message as opencode stores it, with its parts in order.
type record struct {
	id string
	// kind is the type of a message of opencode 2.
	kind  string
	data  string
	parts []string
}

func (r record) get(path string) gjson.Result { return gjson.Get(r.data, path) }

// sound reports whether a record can be read, and counts in the story what is damaged.
func (s *story) sound(r *record) bool {
	whole := len(r.parts)
	r.parts = slices.DeleteFunc(r.parts, func(part string) bool { return !jsonl.IsRecord(part) })
	if s.skipped += whole - len(r.parts); jsonl.IsRecord(r.data) {
		return true
	}
	s.skipped++
	return false
}

// addV1 adds the messages of opencode 1.
func (s *story) addV1(records []record) {
	typed := false
	for i, r := range records {
		if !s.sound(&r) {
			continue
		}
		m := message{id: r.id, created: r.get("time.created").Int()}
		switch r.get("role").Str {
		case "user":
			m.opens, m.events = true, prompt(userText(r.parts))
			typed = len(r.parts) == 1 && jsonl.Member(r.parts[0], "text").Str == "The following tool was executed by the user"
		case "assistant":
			m.events = answerV1(r, typed, i < len(records)-1)
		default:
			s.skipped++
		}
		s.messages = append(s.messages, m)
	}
}

// userText leaves out the parts that opencode or a plugin has added, baton's among them.
func userText(parts []string) string {
	var texts []string
	for _, raw := range parts {
		switch part := gjson.Parse(raw); part.Get("type").Str {
		case "text":
			if !part.Get("synthetic").Bool() && !part.Get("ignored").Bool() {
				texts = append(texts, part.Get("text").Str)
			}
		case "subtask":
			texts = append(texts, part.Get("prompt").Str)
		}
	}
	return strings.Join(texts, "\n\n")
}

func answerV1(r record, typed, abandoned bool) []session.Event {
	a := answer{completed: r.get("time.completed").Int(), abandoned: abandoned, goesOn: r.get("finish").Str == "tool-calls"}
	if problem := r.get("error"); problem.Get("name").Str == "MessageAbortedError" {
		a.ending = interruption(a.completed)
	} else if problem.IsObject() {
		a.ending = failure(cmp.Or(problem.Get("data.message").Str, problem.Get("name").Str, "API error"), a.completed)
	}
	var texts []string
	for _, part := range r.parts {
		switch jsonl.Member(part, "type").Str {
		case "text":
			text := jsonl.Member(part, "text").Str
			a.blocks, texts = append(a.blocks, block{text: text}), append(texts, text)
		case "tool":
			a.blocks = append(a.blocks, block{call: callV1(part, typed)})
		}
	}
	switch {
	case r.get("summary").Type != gjson.True:
		return a.events()
	case a.completed == 0 || a.ending != nil:
		return a.ending
	}
	return summary(strings.Join(texts, "\n\n"))
}

func callV1(part string, typed bool) *call {
	c := &call{id: jsonl.Member(part, "callID").Str, name: jsonl.Member(part, "tool").Str, typed: typed}
	for key, member := range jsonl.Members(jsonl.Member(part, "state").Raw) {
		switch value := member.Parse(); key {
		case "status":
			c.status = value.Str
		case "input":
			c.input = value
		case "metadata":
			c.metadata = value
		case "output", "error":
			c.output = value.Str
		case "time":
			c.began, c.ended = value.Get("start").Int(), value.Get("end").Int()
		}
	}
	if c.status == "error" {
		c.refused = strings.HasPrefix(c.output, "The user ") || c.output == "Tool execution aborted"
		_, c.feedback, _ = strings.Cut(c.output, "this specific tool call with the following feedback: ")
	} else {
		c.refused = strings.Contains(c.output, "metadata>\nUser aborted the command")
	}
	return c
}
