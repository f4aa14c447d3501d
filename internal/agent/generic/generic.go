// Package generic reads the format in which any program can feed baton: JSON
// Lines, one message a line. docs/generic-format.md describes it.
package generic

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/session"
)

// Name is the agent that sessions in this format are filed under.
const Name = "generic"

// Reader reads the generic format.
type Reader struct{}

// Name implements [agent.Reader].
func (Reader) Name() string { return Name }

// Probe implements [agent.Reader].
func (Reader) Probe(path string) (agent.Probe, error) {
	return jsonl.Probe(path, func(record gjson.Result) bool { return gather(record).complete() })
}

// Read implements [agent.Reader].
func (Reader) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	return jsonl.Read(ctx, path, cursor, &parser{folder: filepath.Dir(path)}, emit)
}

// message is a line's members, by their names in lower case.
type message map[string]gjson.Result

func gather(record gjson.Result) message {
	m := message{}
	record.ForEach(func(key, value gjson.Result) bool {
		m[strings.ToLower(strings.TrimSpace(key.Str))] = value
		return true
	})
	return m
}

func (m message) field(name string) string { return strings.TrimSpace(m[name].String()) }

func (m message) complete() bool {
	return m.field("session") != "" && m.field("role") != "" && (m["text"].Exists() || m["tool"].IsObject())
}

// text returns a string, a number, or the text of a list of blocks.
func (m message) text() string {
	if text := m["text"]; !text.IsArray() {
		return text.String()
	}
	return jsonl.Text(m["text"])
}

type parser struct {
	folder string
	// Source stands for the file in lines that name no source. It comes from
	// the first message, so that a copy is the same source and another file is not.
	Source  string      `json:"source,omitempty"`
	Unnamed agent.Namer `json:"unnamed,omitempty"`
	// Time is that of the last line that had one.
	Time time.Time `json:"time,omitzero"`
	// Dirs holds each session's last folder, under a hash of its key. The store
	// cannot be asked, since it knows nothing of a folder that is excluded.
	Dirs map[string]string `json:"dirs,omitempty"`
}

// Reread implements [jsonl.Rereader]: a file whose start was trimmed is still the same source.
func (p *parser) Reread(state []byte) { p.Source = gjson.GetBytes(state, "source").Str }

// Record implements [jsonl.Parser].
func (p *parser) Record(record gjson.Result, batch *agent.Batch) bool {
	m := gather(record)
	event, known := eventOf(m)
	if role := m.field("role"); !known && role != "" {
		batch.Warning = fmt.Sprintf(`lines with the role %.40q are skipped; write "user", "assistant" or "tool"`, role)
		return false
	}
	if !m.complete() || !m["text"].Exists() && event.Kind != session.Result {
		batch.Warning = `lines that lack "session", "role" or "text" are skipped`
		return false
	}
	if !utf8.ValidString(record.Raw) {
		batch.Warning = "it is not UTF-8, so some letters are lost; save it as UTF-8"
	}
	if stamp := m.field("time"); stamp != "" && event.Time.IsZero() {
		batch.Warning = fmt.Sprintf("the time %.40q is unreadable or ambiguous, so a nearby time stands in; write it as 2026-01-31T09:30:00Z", stamp)
	}
	id := m.field("session")
	content := id + "\n" + string(event.Kind) + "\n" + event.Text
	second := strconv.FormatInt(event.Time.Unix(), 10)
	if p.Source == "" {
		p.Source = session.Hash(redact.Text(content), second, redact.Text(event.Dir))[:8]
	}
	if event.ID == "" {
		event.ID = p.Unnamed.Name(content, second)
	}
	// With the content in its identity, a reused id overwrites nothing.
	event.Identity = session.Hash(event.ID, redact.Text(content))
	key := session.Key{Agent: Name, Source: cmp.Or(m.field("source"), p.Source), ID: id}
	p.Time = cmp.Or(event.Time, p.Time)
	event.Time, event.Dir = p.Time, p.dirOf(key, event.Dir)
	part := batch.Part(key)
	part.Events = append(part.Events, Events(event, m.tool())...)
	return true
}

// dirOf returns the folder of a line that says dir, which may be empty or relative to the file.
func (p *parser) dirOf(key session.Key, dir string) string {
	hash := session.Hash(redact.Text(key.Source), redact.Text(key.ID))
	if dir == "" {
		return p.Dirs[hash]
	}
	// The file may come from another system, so filepath.IsAbs cannot judge.
	if full := strings.ContainsAny(dir[:1], `/\~`) || strings.HasPrefix(dir[1:], ":"); !full {
		dir = filepath.Join(p.folder, dir)
	}
	if p.Dirs == nil {
		p.Dirs = map[string]string{}
	}
	p.Dirs[hash] = redact.Text(dir)
	return p.Dirs[hash]
}

func eventOf(m message) (event session.Event, known bool) {
	return WithRole(session.Event{
		ID: m.field("id"), Time: jsonl.Plausible(parseTime(m.field("time"))), Author: m.field("author"),
		Text:  m.text(),
		Place: session.Place{Dir: m.field("cwd"), Branch: m.field("branch")},
	}, m.field("role"))
}

func (m message) tool() *Tool {
	described := m["tool"]
	if !described.IsObject() {
		return nil
	}
	tool := &Tool{Name: described.Get("name").Str, Command: described.Get("command").Str, Failed: described.Get("failed").Bool()}
	for _, file := range described.Get("edited").Array() {
		tool.Edited = append(tool.Edited, file.Str)
	}
	return tool
}
