package store

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/baton/baton/internal/swar"
	"github.com/baton/baton/session"
)

// jsonLine is an event as JSON, while it is written. Package json would take longer over
// this than the rest of a block does to be put together. A test holds the two alike.
type jsonLine []byte

// appendLine adds an event as a line of JSON. Its text goes last.
func appendLine(lines []byte, e *session.Event) ([]byte, error) {
	l := jsonLine(lines).raw(`{"id":`).quoted(e.ID).raw(`,"seq":`)
	l = strconv.AppendInt(l, int64(e.Seq), 10)
	if !e.Time.IsZero() {
		dated, err := e.Time.AppendText(l.raw(`,"time":"`))
		if err != nil {
			return nil, err
		}
		l = jsonLine(dated).raw(`"`)
	}
	l = l.raw(`,"kind":`).quoted(string(e.Kind)).raw(`,"origin":`).quoted(string(e.Origin))
	if l = l.optional("author", e.Author).optional("sender", e.Sender); e.Interim {
		l = l.raw(`,"interim":true`)
	}
	l = l.optional("project", e.Project).optional("branch", e.Branch).optional("audience", string(e.Audience)).optional("root", e.Root).optional("dir", e.Dir)
	if e.Tool != nil {
		l = l.member("tool").tool(e.Tool)
	}
	if e.Delta != nil {
		l = l.member("delta").value(e.Delta)
	}
	if e.Note != nil {
		l = l.member("note").value(e.Note)
	}
	return l.optional("text", e.Text).raw("}\n"), nil
}

func (l jsonLine) tool(t *session.Tool) jsonLine {
	l = l.raw("{").optional("call_id", t.CallID).optional("name", t.Name).optional("action", string(t.Action))
	if len(t.Args) > 0 {
		l = l.member("args").raw("[")
		for _, arg := range t.Args {
			l = l.comma().raw(`{"name":`).quoted(arg.Name).raw(`,"value":`).quoted(arg.Value).raw("}")
		}
		l = l.raw("]")
	}
	if len(t.Files) > 0 {
		l = l.member("files").raw("[")
		for _, file := range t.Files {
			l = l.comma().quoted(file)
		}
		l = l.raw("]")
	}
	if len(t.Todos) > 0 {
		l = l.member("todos").value(t.Todos)
	}
	return l.optional("outcome", string(t.Outcome)).raw("}")
}

func (l jsonLine) raw(text string) jsonLine { return append(l, text...) }

func (l jsonLine) comma() jsonLine {
	if last := l[len(l)-1]; last == '{' || last == '[' {
		return l
	}
	return append(l, ',')
}

func (l jsonLine) member(name string) jsonLine { return l.comma().raw(`"`).raw(name).raw(`":`) }

func (l jsonLine) optional(name, text string) jsonLine {
	if text == "" {
		return l
	}
	return l.member(name).quoted(text)
}

// value is for what few events have.
func (l jsonLine) value(v any) jsonLine {
	data, _ := json.Marshal(v) // our own types always encode
	return append(l, data...)
}

func (l jsonLine) quoted(text string) jsonLine {
	for l = append(l, '"'); ; {
		n := swar.Verbatim(text)
		if l = append(l, text[:n]...); n == len(text) {
			return append(l, '"')
		}
		switch c := text[n]; c {
		case '\n':
			l = append(l, `\n`...)
		case '\t':
			l = append(l, `\t`...)
		case '"', '\\':
			l = append(l, '\\', c)
		default:
			l = fmt.Appendf(l, `\u%04x`, c)
		}
		text = text[n+1:]
	}
}
