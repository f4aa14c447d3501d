package ingest

import (
	"cmp"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/redact"
	"github.com/baton/baton/internal/swar"
	"github.com/baton/baton/session"
)

// cleanPart makes every string of a part fit to store.
func cleanPart(part *agent.Part) {
	s := &part.Session
	cleanAll(&s.ID, &s.Source, &s.Parent, &s.ForkOf, &s.Title, &s.Channel, &s.Name, &part.Remote)
	s.Conversation = CleanID(s.Conversation)
	for i := range part.Aliases {
		cleanAll(&part.Aliases[i])
	}
	kept := part.Events[:0]
	for _, e := range part.Events {
		hadText := e.Text != ""
		// Two ids may be redacted alike. The identity is stored only as a hash.
		e.Identity = cmp.Or(e.Identity, e.ID)
		cleanAll(&e.ID, &e.Text, &e.Author, &e.Sender, &e.Dir, &e.Branch)
		e.Audience = CleanID(e.Audience)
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
	cleanAll(&tool.CallID, &tool.Name)
	for i := range tool.Files {
		cleanAll(&tool.Files[i])
	}
	for i := range tool.Todos {
		cleanAll(&tool.Todos[i].ID, &tool.Todos[i].Text, (*string)(&tool.Todos[i].Status))
	}
	for i := range tool.Args {
		// A value may be known for a secret only by its name.
		arg := &tool.Args[i]
		arg.Name = Clean(arg.Name)
		arg.Value = strings.TrimPrefix(Clean(arg.Name+": "+arg.Value), arg.Name+": ")
	}
}

func cleanAll(texts ...*string) {
	for _, text := range texts {
		*text = Clean(*text)
	}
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
	return redact.Text(session.Unfence(printable(text)))
}

// CleanID is [Clean] for the name of a conversation or an audience. Two that
// look like secrets must not be redacted alike, and so become one.
func CleanID[ID ~string](id ID) ID {
	if clean := Clean(string(id)); clean != string(id) {
		kind, _, _ := strings.Cut(clean, ":")
		return ID(kind + ":" + session.Hash(string(id)))
	}
	return id
}

func printable(text string) string {
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == '\x1b':
			size = escapeLength(text[i:])
		case r == '\r' && !strings.HasPrefix(text[i+1:], "\n"):
			out.WriteByte('\n')
		case r == '\n', r == '\t', r >= ' ' && r < 0x7f, r >= 0xa0:
			out.WriteRune(r)
		}
		i += size
	}
	return out.String()
}

func isPlain(text string) bool {
	i := 0
	for ; i+swar.Width <= len(text); i += swar.Width {
		if g := swar.At(text, i); g.Below(' ')&^g.Equal('\n')&^g.Equal('\t')|g.Equal(del)|g.Equal(controlLead) != 0 {
			return false
		}
	}
	for _, c := range []byte(text[i:]) {
		if c < ' ' && c != '\n' && c != '\t' || c == del || c == controlLead {
			return false
		}
	}
	return utf8.ValidString(text)
}

// In UTF-8 the second range of control characters starts with controlLead.
const del, controlLead = 0x7f, 0xc2

// escapeLength returns the length of the escape sequence that text starts with.
func escapeLength(text string) int {
	const longest = 2048
	text = text[:min(len(text), longest)]
	if len(text) < 2 {
		return 1
	}
	switch text[1] {
	case '[':
		if end := strings.IndexFunc(text[2:], func(r rune) bool { return r < ' ' || r > '?' }); end >= 0 && text[2+end] >= '@' && text[2+end] <= '~' {
			return end + 3
		}
	case ']', 'P', '_': // a title, a link or a picture, which a terminator ends
		if end := strings.IndexAny(text[2:], "\a\x1b\n"); end >= 0 {
			return end + 2
		}
	case '(', ')': // a character set
		return min(len(text), 3)
	case '\\', '7', '8', '=', '>':
		return 2
	}
	return 1
}
