package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/baton/baton/internal/agent/all"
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

// printHistory is print for text that comes from the history. In an agent's shell
// it is fenced, which marks it as a record and keeps it from being captured again.
func (a *app) printHistory(value any, text string) error {
	if text != "" && a.inAgent() {
		text = session.Fence(text) + "\n"
	}
	return a.print(value, text)
}

// inAgent reports whether an agent, and not a person, is running the command.
func (a *app) inAgent() bool { return all.InShell(a.getenv) }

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

// confirm asks before a change, unless yes is set.
func (a *app) confirm(question string, yes bool) error {
	if yes {
		return nil
	}
	_ = show(a.stderr, question+" [y/N] ")
	answer, err := a.readLine()
	switch answer = strings.ToLower(strings.TrimSpace(answer)); {
	case answer == "y" || answer == "yes":
		return nil
	case errors.Is(err, context.Canceled):
		_, _ = fmt.Fprintln(a.stderr)
	case err != nil:
		_, _ = fmt.Fprintln(a.stderr)
		return errors.New("nothing was changed, since there was no answer; --yes agrees without asking")
	}
	a.warnf("nothing was changed")
	return errReported
}

// readLine reads the answer to a question. Ctrl-C ends it with [context.Canceled].
func (a *app) readLine() (string, error) {
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = bufio.NewReader(a.stdin).ReadString('\n')
		done <- err
	}()
	select {
	case err := <-done:
		return line, err
	case <-a.interrupted:
		return "", context.Canceled
	}
}

// progressBar returns a function that draws progress on a terminal, and one that clears it.
func (a *app) progressBar(title string) (draw func(done, total int64), finish func()) {
	if file, ok := a.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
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
