package hermes

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/session"
)

// summaryRole is ours: Hermes saves a compaction's summary as the user's or the assistant's.
const summaryRole = "summary"

// message is a row of the messages table.
type message struct {
	session, uid, role, text string
	timestamp                float64
	calls, callID, tool      string
	// undone is set if the user took it back.
	undone bool
}

// messagesOf returns a row's message, after the summary if one has been merged into it.
func messagesOf(row livedb.Row) []message {
	m := message{
		session: row.Text("session_id"), uid: row.Text("message_uid"), role: row.Text("role"), text: textOf(row.Text("content")),
		timestamp: row.Float("timestamp"), calls: row.Text("tool_calls"), callID: row.Text("tool_call_id"), tool: row.Text("tool_name"),
		undone: !row.IsNull("active") && row.Int("active") == 0 && row.Int("compacted") == 0,
	}
	text, rest, found := cutSummary(m.text)
	switch {
	case found && m.role != "tool":
	case m.role == "user" && !isNotice(m.text) && requestIn(m.text) == "":
		return nil
	default:
		return []message{m}
	}
	summary := m
	summary.role, summary.text, summary.calls = summaryRole, text, ""
	m.text, m.uid = rest, ""
	if m.text == "" && m.calls == "" {
		return []message{summary}
	}
	return []message{summary, m}
}

// textOf decodes content, which is a list of parts if it has pictures or sound.
func textOf(content string) string {
	encoded, ok := strings.CutPrefix(content, "\x00json:")
	if !ok {
		return content
	}
	parts := gjson.Parse(encoded)
	if parts.IsObject() {
		return cmp.Or(jsonl.Text(parts.Get("content")), parts.Get("text").Str, parts.Get("text_summary").Str)
	}
	return cmp.Or(jsonl.Text(parts), "[attachment]")
}

// content turns messages into events. inherited are those of the thread that this one was branched from.
func (t *thread) content(inherited, messages []message, resumed bool) livedb.Content {
	c := livedb.Content{Resumed: resumed}
	c.Session, c.Aliases, c.Folderless = t.Session, t.ids()[1:], t.folderless
	copies := findCopies(inherited, messages)
	tools, occurrences := map[string]string{}, map[string]int{}
	for i, m := range messages {
		if copies[i] {
			continue
		}
		events, known := t.eventsOf(m, tools)
		if !known {
			c.Skipped++
		}
		// A row's number changes when Hermes writes a session anew, and its text when it is edited.
		moment := session.Hash(m.session, m.role, m.callID, strconv.FormatFloat(m.timestamp, 'f', 6, 64))
		if occurrences[moment]++; occurrences[moment] > 1 {
			moment += "-" + strconv.Itoa(occurrences[moment])
		}
		for n, e := range events {
			e.ID, e.Identity = cmp.Or(m.uid, moment), moment
			if n > 0 {
				e.ID, e.Identity = e.ID+"."+strconv.Itoa(n), e.Identity+"."+strconv.Itoa(n)
			}
			if m.undone {
				c.Retract = append(c.Retract, e.Identity)
				continue
			}
			e.Time = jsonl.Plausible(time.UnixMicro(int64(math.Round(m.timestamp * 1e6))))
			e.Dir, e.Audience = t.dir, t.audience
			c.Events = append(c.Events, e)
		}
	}
	if len(c.Events) > 0 && !resumed {
		c.Events[0].Branch = t.branch
	}
	return c
}

// eventsOf reports false for a message of an unknown kind. tools has the names of the calls so far, by id.
func (t *thread) eventsOf(m message, tools map[string]string) (events []session.Event, known bool) {
	switch m.role {
	case "system", "session_meta", "developer":
	case summaryRole:
		events = append(events, session.Event{Kind: session.Summary, Origin: session.FromAssistant, Text: m.text})
	case "user":
		if isNotice(m.text) {
			events = append(events, session.Event{Kind: session.Result, Origin: session.FromTool, Text: m.text})
		} else if request := requestIn(m.text); request != "" {
			events = append(events, t.said(session.Event{Kind: session.Prompt, Text: request}))
		}
	case "assistant":
		calls := callsOf(m.calls)
		for _, call := range calls {
			tools[call.Tool.CallID] = call.Tool.Name
		}
		if text := jsonl.Without(m.text, "think", "thinking", "reasoning", "REASONING_SCRATCHPAD"); text != "" && text != "(empty)" {
			events = append(events, session.Event{Kind: session.Reply, Origin: session.FromAssistant, Text: text, Interim: len(calls) > 0})
		}
		return append(events, calls...), m.calls == "" || json.Valid([]byte(m.calls))
	case "tool":
		output, aside := cutAside(m.text)
		result := resultOf(m.callID, cmp.Or(m.tool, tools[m.callID]), output)
		events = append(events, result)
		if answer := gjson.Get(output, "user_response").Str; result.Tool.Name == "clarify" && answer != "" {
			events = append(events, t.said(agent.Answer(gjson.Get(output, "question").Str, answer)))
		}
		if aside != "" {
			events = append(events, t.said(session.Event{Kind: session.Prompt, Text: aside}))
		}
	default:
		return nil, false
	}
	return events, true
}

// said gives a person's words to whoever speaks in the thread.
func (t *thread) said(e session.Event) session.Event {
	e.Origin, e.Sender, e.Author = t.origin, t.sender, t.author
	if author, rest, ok := strings.Cut(e.Text, "] "); ok && t.shared && strings.HasPrefix(author, "[") && !strings.Contains(author, "\n") {
		e.Author, e.Sender, _ = strings.Cut(author[1:], "|")
		e.Text = rest
	}
	return e
}
