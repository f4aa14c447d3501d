package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/session"
)

// addV2 adds the messages of opencode 2, but for those that it took over from the ones already there.
func (s *story) addV2(records []record) {
	older := map[string]bool{}
	for _, m := range s.messages {
		older[m.id] = true
	}
	v := v2{story: s, background: map[string]string{}}
	for i, r := range records {
		if !older[r.id] && s.sound(&r) {
			m := message{id: r.id, created: r.get("time.created").Int(), opens: true}
			v.read(r, &m, i < len(records)-1)
			s.messages = append(s.messages, m)
		}
	}
	if len(older) > 0 { // the two versions may have taken turns
		slices.SortStableFunc(s.messages, func(a, b message) int { return cmp.Compare(a.created, b.created) })
	}
}

type v2 struct {
	*story
	// background gives the call that started each job, by the id of its shell or session.
	background map[string]string
	// cutShort is set if the last answer has already told how its turn ended.
	cutShort bool
}

func (v *v2) read(r record, m *message, abandoned bool) {
	switch r.kind {
	case "user":
		m.events, v.cutShort = prompt(strings.TrimPrefix(r.get("text").Str, "You are a subagent spawned by another session.\n")), false
	case "assistant":
		a := v.answer(r, abandoned)
		m.opens, m.events, v.cutShort = false, a.events(), a.ending != nil
	case "shell":
		m.events = typedCommand(r)
	case "compaction":
		if r.get("status").Str == "completed" {
			m.events = summary(r.get("summary").Str)
		}
	case "synthetic":
		m.events = v.notice(r)
	case "idle":
		if m.opens = false; v.cutShort {
			return
		}
		if m.events = endingOf(r.get("error"), m.created); r.get("outcome").Str == "interrupted" {
			m.events = interruption(m.created)
		}
	case "location-switched":
		v.stayedIn(r.get("previous.location.directory").Str)
	case "system", "skill", "agent-switched", "model-switched":
		m.opens = false
	default:
		v.skipped++
	}
}

func (v *v2) answer(r record, abandoned bool) answer {
	a := answer{completed: r.get("time.completed").Int(), abandoned: abandoned, goesOn: r.get("finish").Str == "tool-calls"}
	a.ending = endingOf(r.get("error"), a.completed)
	// The parts are rows of their own only until the message is complete.
	if len(r.parts) == 0 {
		for part := range jsonl.Elements(jsonl.Member(r.data, "content").Raw) {
			r.parts = append(r.parts, string(part))
		}
	}
	for _, part := range r.parts {
		switch jsonl.Member(part, "type").Str {
		case "text":
			a.blocks = append(a.blocks, block{text: jsonl.Member(part, "text").Str})
		case "tool":
			c := callV2(gjson.Parse(part))
			if c.metadata.Get("status").Str == "running" {
				v.background[jobOf(c.metadata)] = c.id
			}
			a.blocks = append(a.blocks, block{call: c})
		}
	}
	return a
}

func endingOf(problem gjson.Result, when int64) []session.Event {
	switch {
	case !problem.IsObject():
		return nil
	case problem.Get("type").Str == "aborted":
		return interruption(when)
	}
	return failure(cmp.Or(problem.Get("message").Str, "API error"), when)
}

func callV2(part gjson.Result) *call {
	state, times := jsonl.Member(part.Raw, "state").Raw, jsonl.Member(part.Raw, "time")
	problem := jsonl.Member(state, "error")
	kind := problem.Get("type").Str
	return &call{
		id: part.Get("id").Str, name: part.Get("name").Str, status: jsonl.Member(state, "status").Str,
		input: jsonl.Member(state, "input"), metadata: jsonl.Member(state, "metadata"),
		output:  strings.TrimPrefix(jsonl.Text(jsonl.Member(state, "content"))+onNewLine(problem.Get("message").Str), "\n"),
		began:   times.Get("created").Int(),
		ended:   times.Get("completed").Int(),
		refused: kind == "aborted" || kind == "permission.rejected",
	}
}

func onNewLine(text string) string {
	if text == "" {
		return ""
	}
	return "\n" + text
}

func jobOf(metadata gjson.Result) string {
	return cmp.Or(metadata.Get("shellID").Str, metadata.Get("childID").Str, metadata.Get("sessionID").Str)
}

// notice returns the result of a call that went on in the background. All else that is synthetic was injected.
func (v *v2) notice(r record) []session.Event {
	metadata := r.get("metadata")
	id, awaited := v.background[jobOf(metadata)]
	if !awaited || jobOf(metadata) == "" {
		return nil
	}
	tool := &session.Tool{CallID: id, Outcome: session.Failed}
	if state := metadata.Get("state").Str; state == "cancelled" {
		tool.Outcome = session.Refused
	} else if state == "completed" && metadata.Get("exit").Int() == 0 {
		tool.Outcome = session.Succeeded
	}
	return []session.Event{{Kind: session.Result, Origin: session.FromTool, Text: r.get("text").Str, Tool: tool}}
}

// typedCommand reads a "!" command, whose message holds its exit status too.
func typedCommand(r record) []session.Event {
	status := r.get("status").Str
	c := call{
		id: r.get("shellID").Str, name: "shell", status: "running", input: r.get("{command}"), metadata: r.get("{exit}"),
		output: r.get("output.output").Str, ended: r.get("time.completed").Int(), refused: status == "killed", typed: true,
	}
	if status == "exited" {
		c.status = "completed"
	} else if status != "running" {
		c.status = "error"
	}
	return slices.Concat(c.events())
}

// stayedIn places what happened before a session was moved, since its row names only the last folder.
func (s *story) stayedIn(dir string) {
	for _, m := range s.messages {
		for i := range m.events {
			m.events[i].Dir = cmp.Or(m.events[i].Dir, dir)
		}
	}
}
