package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/terminal"
	"github.com/baton/baton/session"
)

// print writes a result: value with --json, and else text.
func (a *app) print(value any, text string) error {
	if !a.json {
		return show(a.stdout, text)
	}
	encoder := json.NewEncoder(terminal.JSON(a.stdout))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// show writes text that a terminal may get.
func show(out io.Writer, text string) error {
	_, err := io.WriteString(out, terminal.Shown(text))
	return err
}

// printHistory is print for text that comes from the history.
func (a *app) printHistory(value any, text string) error { return a.print(value, a.fenced(text)) }

// fenced marks text as a record in an agent's shell, which also keeps it from being captured again.
func (a *app) fenced(text string) string {
	if text == "" || !a.inAgent() {
		return text
	}
	return session.Fence(text) + "\n"
}

func (a *app) warnf(format string, args ...any) {
	_ = show(a.stderr, "baton: "+fmt.Sprintf(format, args...)+"\n") // there is nowhere else to say it
}

// sayf tells the user what a command is doing. With --json, stdout holds only the result.
func (a *app) sayf(format string, args ...any) {
	out := a.stdout
	if a.json {
		out = a.stderr
	}
	_ = show(out, fmt.Sprintf(format, args...)) // printing the result meets the same error
}

// progressBar returns a function that draws progress on a terminal, and one that clears it.
func (a *app) progressBar(title string) (draw func(done, total int64), finish func()) {
	if terminalOf(a.stderr) == nil {
		return func(int64, int64) {}, func() {}
	}
	const width = 30
	var drawn time.Time
	draw = func(done, total int64) {
		if total > 0 && time.Since(drawn) > 50*time.Millisecond {
			drawn = time.Now()
			filled := int(done * width / total)
			_, _ = fmt.Fprintf(a.stderr, "\r\x1b[K%s [%s%s] %d%%", title, strings.Repeat("█", filled), strings.Repeat("░", width-filled), 100*done/total)
		}
	}
	return draw, func() { _, _ = fmt.Fprint(a.stderr, "\r\x1b[K") }
}

// listed joins names as a sentence does: "a, b and c".
func listed(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

func size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.0f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// sayNone explains an empty result to a person, and says where else to look.
func (a *app) sayNone(what, hint string) {
	if !store.Exists(a.env) {
		hint = "there is no history yet, and baton init imports it"
	}
	if !a.json {
		a.warnf("%s", strings.TrimSuffix(what+"; "+hint, "; "))
	}
}

// aligned lines up the columns of a text, which tabs separate.
func aligned(rows string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(table, rows) // it writes to memory
	_ = table.Flush()
	return text.String()
}

func indented(lines []string, most int) string {
	text := "  " + strings.Join(lines[:min(most, len(lines))], "\n  ") + "\n"
	if len(lines) > most {
		text += fmt.Sprintf("  and %d more, which --json lists\n", len(lines)-most)
	}
	return text
}
