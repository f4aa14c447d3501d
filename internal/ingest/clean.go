package ingest

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/swar"
	"github.com/baton/baton/internal/terminal"
	"github.com/baton/baton/session"
)

// One name and one label fit in a row of a PostgreSQL index together.
const (
	// longestName is how many bytes are kept of an id, a title or a path.
	longestName = 2048
	// longestLabel is the same for a source, an audience or a conversation.
	longestLabel = 512
)

// cleanPart makes every string of a part fit to store.
func cleanPart(part *agent.Part) {
	s := &part.Session
	cleanNames(&s.ID, &s.Parent, &s.ForkOf, &s.Title, &s.Channel, &s.Name, &part.Remote)
	s.Source, s.Conversation = shorten(Clean(s.Source), longestLabel), CleanID(s.Conversation)
	for i := range part.Aliases {
		cleanNames(&part.Aliases[i])
	}
	kept := part.Events[:0]
	var dir, branch lastName
	for _, e := range part.Events {
		hadText := e.Text != ""
		// Two ids may be redacted alike. The identity is stored only as a hash.
		e.Identity = cmp.Or(e.Identity, e.ID)
		e.Text = Clean(e.Text)
		cleanNames(&e.ID, &e.Author, &e.Sender)
		e.Dir, e.Branch, e.Audience = dir.clean(e.Dir), branch.clean(e.Branch), CleanID(e.Audience)
		if e.Tool != nil {
			cleanTool(e.Tool)
		}
		if e.Tool != nil || !hadText || strings.TrimSpace(e.Text) != "" {
			kept = append(kept, e)
		}
	}
	part.Events = kept
}

func cleanTool(tool *session.Tool) {
	cleanNames(&tool.CallID, &tool.Name)
	for i := range tool.Files {
		cleanNames(&tool.Files[i])
	}
	for i := range tool.Todos {
		cleanNames(&tool.Todos[i].ID, &tool.Todos[i].Text, (*string)(&tool.Todos[i].Status))
	}
	for i := range tool.Args {
		// A value may be known for a secret only by its name.
		arg := &tool.Args[i]
		arg.Name = Clean(arg.Name)
		arg.Value = strings.TrimPrefix(Clean(arg.Name+": "+arg.Value), arg.Name+": ")
	}
}

func cleanNames(texts ...*string) {
	for _, text := range texts {
		*text = shorten(Clean(*text), longestName)
	}
}

// lastName cleans a name that most events have from the one before.
type lastName struct{ raw, cleaned string }

func (n *lastName) clean(raw string) string {
	if raw != n.raw {
		n.raw, n.cleaned = raw, raw
		cleanNames(&n.cleaned)
	}
	return n.cleaned
}

// CleanAll is [Clean] for every string that value points to.
func CleanAll(value any) {
	redact.EachString(value, func(_ string, s reflect.Value) { s.SetString(Clean(s.String())) })
}

// Clean returns text without secrets, baton's own output, or anything that could drive a terminal.
func Clean(text string) string {
	if text == "" {
		return ""
	}
	// Escape sequences go first, or one in the middle of a secret would hide it.
	if text = terminal.Plain(text); swar.IndexFold(text, "baton") >= 0 {
		text = session.Unfence(text)
	}
	return redact.Text(text)
}

// CleanID is [Clean] for the name of a conversation or an audience. Two that
// look like secrets must not be redacted alike, and so become one.
func CleanID[ID ~string](id ID) ID {
	if clean := Clean(string(id)); clean != string(id) {
		kind, _, _ := strings.Cut(clean, ":")
		id = ID(kind + ":" + session.Hash(string(id)))
	}
	return ID(shorten(string(id), longestLabel))
}

// shorten keeps both ends of a name that is too long. The hash keeps two such apart.
func shorten(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	mark := fmt.Sprintf(" [baton left out the middle of %d bytes, %s] ", len(text), session.Hash(text))
	half := (longest - len(mark)) / 2
	return prose.Head(text, half) + mark + prose.Tail(text, half)
}
