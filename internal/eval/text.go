package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/baton/baton/internal/handoff"
	"github.com/baton/baton/internal/prose"
)

const tooFew = "too few sessions to tell"

// IDs returns the names of the measures.
func IDs() (ids []string) {
	for _, d := range definitions() {
		ids = append(ids, string(d.ID))
	}
	return ids
}

// Text returns a table for each project, after one for all of them if there are several.
func (r Report) Text() string {
	if len(r.Projects) == 0 {
		return "There are no sessions to measure. baton import reads the earlier ones.\n"
	}
	var out strings.Builder
	if len(r.Projects) > 1 {
		writeTable(&out, Project{Name: "All projects", Sessions: r.Sessions, Recorded: r.Recorded, Measures: r.Measures})
	}
	for _, p := range r.Projects {
		if len(r.Projects) > 1 && p.Sessions < fewestSessions {
			fmt.Fprintf(&out, "%s: %s, %s\n", p.Name, handoff.Count(p.Sessions, "session"), tooFew)
		} else {
			writeTable(&out, p)
		}
	}
	if !strings.HasSuffix(out.String(), "\n\n") {
		out.WriteString("\n")
	}
	if r.Older > 0 {
		fmt.Fprintf(&out, "Not measured: %s. --limit takes in more.\n", handoff.Count(r.Older, "older session"))
	}
	out.WriteString("A replay works out now what a session would have been given. It is no record of what it was.\n")
	fmt.Fprintf(&out, "baton eval MEASURE shows one by %s, with all of its cases; baton show REF opens a case.\n", r.By)
	return out.String()
}

func writeTable(out *strings.Builder, p Project) {
	fmt.Fprintf(out, "%s: %s, %d with a record of what baton gave\n\n", p.Name, handoff.Count(p.Sessions, "session"), p.Recorded)
	writeRows(out, func(table *tabwriter.Writer) {
		fmt.Fprintln(table, "measure\t\tvalue\tsessions\tcases\tworst")
		for _, m := range p.Measures {
			fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%s\n", m.ID, m.Title, m.format(m.Figure), m.Sessions, m.verdicts(), m.worst())
		}
	})
	out.WriteString("\n")
}

// writeRows writes an indented table, with no blanks at the ends of its lines.
func writeRows(out *strings.Builder, rows func(*tabwriter.Writer)) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	rows(table)
	_ = table.Flush() // a builder cannot fail
	for line := range strings.Lines(text.String()) {
		out.WriteString("  " + strings.TrimRight(line, " \n") + "\n")
	}
}

func (d Definition) format(f Figure) string {
	switch {
	case f.Value == nil:
		return "no cases"
	case f.TooFew:
		return tooFew
	}
	return d.number(*f.Value)
}

func (d Definition) number(value float64) string {
	switch {
	case d.Unit == Share && 0 < value && value < 1:
		return fmt.Sprintf("%.0f%%", min(max(100*value, 1), 99)) // so that some never reads as all or none
	case d.Unit == Share:
		return fmt.Sprintf("%.0f%%", 100*value)
	case d.Unit == Ratio:
		return short(value) + " to 1"
	}
	return short(value)
}

// short gives a small number one decimal, if it needs one.
func short(value float64) string {
	if math.Abs(value) >= 20 {
		value = math.Round(value)
	}
	return strconv.FormatFloat(math.Round(10*value)/10+0, 'f', -1, 64)
}

func (m Measure) verdicts() string {
	var parts []string
	for _, v := range m.Verdicts {
		parts = append(parts, fmt.Sprintf("%d %s", v.Count, v.Verdict))
	}
	return strings.Join(parts, ", ")
}

// worst returns the REF of the worst case, and of equals the latest. It is empty if none is bad.
func (m Measure) worst() string {
	if len(m.Cases) == 0 {
		return ""
	}
	worst := m.Cases[0]
	for _, c := range m.Cases {
		if c.Value == worst.Value || c.Value < worst.Value == (m.Better == higher) {
			worst = c
		}
	}
	if m.Better == lower && worst.Value == 0 || m.Better == higher && m.Unit == Share && worst.Value == 1 {
		return ""
	}
	return worst.Ref
}

// Only returns the report with just one measure, and any that belongs beside it.
func (r Report) Only(id ID) Report {
	others := func(m Measure) bool { return m.ID != id && m.Beside != id }
	r.Measures, r.Projects = slices.DeleteFunc(slices.Clone(r.Measures), others), slices.Clone(r.Projects)
	for i, p := range r.Projects {
		r.Projects[i].Measures = slices.DeleteFunc(slices.Clone(p.Measures), others)
	}
	return r
}

// Details returns each measure over time, with all of its cases.
func (r Report) Details() string {
	if len(r.Projects) == 0 {
		return r.Text()
	}
	const shown = 100
	var out strings.Builder
	for _, p := range r.Projects {
		for _, m := range p.Measures {
			fmt.Fprintf(&out, "%s\n%s: %s\n\n", p.Name, m.Title, m.format(m.Figure))
			if m.Count == 0 {
				continue
			}
			writeRows(&out, func(table *tabwriter.Writer) {
				fmt.Fprintf(table, "%s\tvalue\tsessions\tcases\n", r.By)
				for _, period := range m.Periods {
					fmt.Fprintf(table, "%s\t%s\t%d\t%d\n", period.Start, m.format(period.Figure), period.Sessions, period.Count)
				}
				for _, v := range m.Verdicts {
					if m.Unit == Count && m.ID != Drift {
						fmt.Fprintf(table, "%s\t%s\t%d\t%d\n", v.Verdict, m.format(v.Figure), v.Sessions, v.Count)
					}
				}
			})
			out.WriteString("\n")
			writeRows(&out, func(table *tabwriter.Writer) {
				fmt.Fprintln(table, "ref\tvalue\tverdict\tagainst")
				for _, c := range m.Cases {
					fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", c.Ref, m.number(c.Value), c.Verdict, c.Other, prose.Clip(c.Text, shown))
				}
			})
			out.WriteString("\n")
		}
	}
	return out.String()
}
