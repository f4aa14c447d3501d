package agenttest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/session"
)

// Reading gathers batches as the store does: it keeps each event once, and
// nothing of a session that has no events yet.
type Reading struct {
	Sessions []*agent.Part
	Cursor   []byte
	// Offered counts all events that were passed on, repeated ones too.
	Offered, Skipped int
	Warning          string

	seen map[[2]string]bool
}

// Add takes in a batch. It suits [agent.Reader.Read].
func (r *Reading) Add(batch agent.Batch) error {
	r.Cursor, r.Skipped, r.Warning = batch.Cursor, r.Skipped+batch.Skipped, cmp.Or(batch.Warning, r.Warning)
	for _, part := range batch.Parts {
		r.addPart(part)
	}
	return nil
}

func (r *Reading) addPart(part *agent.Part) {
	from := part.Session
	i := slices.IndexFunc(r.Sessions, func(p *agent.Part) bool { return p.Session.Key == from.Key })
	if i < 0 && len(part.Events) == 0 {
		return
	} else if i < 0 {
		i, r.Sessions = len(r.Sessions), append(r.Sessions, &agent.Part{Session: from})
	}
	kept, s := r.Sessions[i], &r.Sessions[i].Session
	s.Parent, s.ForkOf, s.Title = cmp.Or(from.Parent, s.Parent), cmp.Or(s.ForkOf, from.ForkOf), cmp.Or(from.Title, s.Title)
	s.Scripted, kept.Remote = s.Scripted || from.Scripted, cmp.Or(part.Remote, kept.Remote)
	if r.seen == nil {
		r.seen = map[[2]string]bool{}
	}
	kept.Events = slices.DeleteFunc(kept.Events, func(e session.Event) bool { return slices.Contains(part.Retract, cmp.Or(e.Identity, e.ID)) })
	for _, identity := range part.Retract {
		delete(r.seen, [2]string{from.Source, identity})
	}
	for _, e := range part.Events {
		r.Offered++
		if identity := [2]string{from.Source, cmp.Or(e.Identity, e.ID)}; !r.seen[identity] {
			r.seen[identity], kept.Events = true, append(kept.Events, e)
		}
	}
}

// Events returns the events of all sessions.
func (r *Reading) Events() []session.Event {
	var events []session.Event
	for _, part := range r.Sessions {
		events = append(events, part.Events...)
	}
	return events
}

// String gives a line to each session and event, and names a place only when it changes.
func (r *Reading) String() string {
	var out strings.Builder
	for _, part := range r.Sessions {
		s := part.Session
		fmt.Fprintf(&out, "session %s%s%s%s%s%s%s\n", s.ID, field("source", s.Source), field("parent", s.Parent),
			field("fork-of", s.ForkOf), field("title", s.Title), field("scripted", s.Scripted), field("remote", part.Remote))
		var last session.Place
		for _, e := range part.Events {
			fmt.Fprintf(&out, "%s %s %s %s %q%s%s%s", e.Time.Format(time.TimeOnly), e.ID, e.Origin, e.Kind, e.Text,
				field("interim", e.Interim), field("author", e.Author), describe(e.Tool))
			if e.Dir != last.Dir {
				out.WriteString(field("dir", e.Dir))
			}
			if e.Branch != last.Branch {
				out.WriteString(field("branch", e.Branch))
			}
			last = e.Place
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func describe(tool *session.Tool) string {
	if tool == nil {
		return ""
	}
	text := field("call", tool.CallID) + field("tool", tool.Name) + field("action", tool.Action) + field("outcome", tool.Outcome)
	for _, file := range tool.Files {
		text += field("file", file)
	}
	for _, todo := range tool.Todos {
		text += field("todo", todo)
	}
	for _, arg := range tool.Args {
		text += fmt.Sprintf(" %s:%q", arg.Name, arg.Value)
	}
	return text
}

func field[T comparable](name string, value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprintf(" %s=%v", name, value)
}
