package why

import (
	"fmt"
	"strings"
	"time"
)

const namesShown = 3

func (a *Answer) render() string {
	var out strings.Builder
	out.WriteString(a.title() + "\n")
	for _, note := range a.Notes {
		out.WriteString(note + "\n")
	}
	if a.More {
		out.WriteString("Earlier sessions are left out; a higher limit shows them.\n")
	}
	for _, s := range a.Sessions {
		fmt.Fprintf(&out, "\n%s %s %s%s%s\n", s.Time.Local().Format(time.DateOnly), s.Agent, s.Ref, either(s.Branch != "", " on "+s.Branch, ""), a.tie(s))
		asked := map[string]bool{}
		for i, t := range s.Turns {
			if i == 1 && s.Omitted > 0 {
				fmt.Fprintf(&out, "  (%d more %s: baton show %s)\n", s.Omitted, either(s.Omitted == 1, "turn", "turns"), s.Ref)
			}
			t.render(&out, asked)
		}
		for _, q := range s.Summary {
			fmt.Fprintf(&out, "  In a model's words: %s [%s]\n", q.Text, q.Ref)
		}
	}
	return out.String()
}

func (a *Answer) title() string {
	title := a.Path
	switch {
	case a.Path == "":
		return "Commit " + a.Commit.String()
	case a.Line > 0:
		title += fmt.Sprintf(":%d", a.Line)
	}
	if a.LastLine > 0 {
		title += fmt.Sprintf("-%d", a.LastLine)
	}
	if len(a.Formerly) > 0 {
		title += " (formerly " + few(a.Formerly) + ")"
	}
	if a.Code != "" {
		title += "\n    " + strings.ReplaceAll(a.Code, "\n", "\n    ")
	}
	if a.Commit.Hash != "" {
		title += "\nLast changed in commit " + a.Commit.String() + "."
	}
	return title
}

// tie says how a session was found, where that is short of certain.
func (a *Answer) tie(s Session) string {
	switch {
	case s.Match == BySubject:
		return ", matched by its commit's subject"
	case s.Match == ByTime:
		return ", matched only by path and time"
	case s.Match == ByContent && a.Line == 0:
		return ", matched by the lines it wrote"
	}
	return ""
}

// render leaves out the requests that are already in asked.
func (t Turn) render(out *strings.Builder, asked map[string]bool) {
	for i, q := range t.Asked {
		if !asked[q.Ref] {
			fmt.Fprintf(out, "  %s %s [%s]\n", either(i == 0, "Asked:", "Then:"), q.Text, q.Ref)
		}
		asked[q.Ref] = true
	}
	for _, q := range t.Reasons {
		fmt.Fprintf(out, "    - %s [%s]\n", q.Text, q.Ref)
	}
	var files []string
	for _, e := range t.Edits {
		files = append(files, fmt.Sprintf("%s [%s]", e.File, e.Ref))
	}
	if len(files) > 0 {
		fmt.Fprintf(out, "    Edited %s\n", few(files))
	}
	for _, c := range t.Commits {
		fmt.Fprintf(out, "    Committed %s [%s]\n", c, c.Ref)
	}
}

// String gives the short hash and the subject.
func (c Commit) String() string {
	return strings.TrimSpace(fmt.Sprintf("%.7s %s", c.Hash, either(c.Subject != "", "“"+c.Subject+"”", "")))
}

func few(names []string) string {
	if len(names) <= namesShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
}
