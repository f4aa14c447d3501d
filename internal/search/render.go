package search

import (
	"fmt"
	"strings"
	"time"

	"github.com/baton/baton/session"
)

func writeEvent(text *strings.Builder, e session.Event) {
	fmt.Fprintf(text, "\n[%d] %s", e.Seq, label(e.Kind, roleOf(e)))
	body := e.Text
	if e.Author != "" {
		fmt.Fprintf(text, " (%s)", strings.Join(strings.Fields(e.Author), " "))
	}
	if tool := e.Tool; tool != nil {
		text.WriteString(strings.TrimRight(" "+strings.TrimSpace(tool.Name+" "+string(tool.Outcome)), " "))
		for _, arg := range tool.Args {
			body += "\n" + arg.Name + ": " + arg.Value
		}
	}
	if d := e.Delta; d != nil {
		body = fmt.Sprintf("%s on %s at %.7s", d.Moment, e.Branch, d.Head)
		for _, todo := range d.Todos {
			body += "\ntodo: " + todo.Text
		}
		for _, file := range d.Files {
			body += "\ntouched: " + file
		}
	}
	// The indent keeps a line of the text from passing for the label of another event.
	text.WriteString("\n")
	for line := range strings.Lines(strings.TrimSpace(body)) {
		text.WriteString("  " + strings.TrimRight(line, "\n") + "\n")
	}
}

// label names an event by who it came from, so that tool output is never taken for the user's word.
func label(kind session.Kind, role Role) string {
	switch kind {
	case session.Result:
		return "tool output"
	case session.Prompt, session.Reply:
		return string(role)
	}
	return string(kind)
}

// Text returns the results for reading: two lines a hit.
func (r Results) Text() string {
	var text strings.Builder
	for _, hit := range r.Hits {
		fmt.Fprintf(&text, "%s  %s\n  %s\n", hit.Ref, hit.caption(), hit.Snippet)
	}
	return text.String()
}

// caption says what a hit is, and when and where it is from, as far as that is known.
func (hit Hit) caption() string {
	caption, origin := label(session.Kind(hit.Kind), hit.Role), strings.Fields(hit.Agent+" "+hit.Branch)
	if !hit.Time.IsZero() {
		origin = append([]string{hit.Time.Local().Format(time.DateOnly)}, origin...)
	}
	if len(origin) > 0 {
		caption += ", " + strings.Join(origin, " ")
	}
	if hit.Elsewhere != "" {
		caption += ", in " + hit.Elsewhere
	}
	if hit.Device != "" {
		caption += ", " + hit.Mark()
	}
	return caption
}
