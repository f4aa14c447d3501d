package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/baton/baton/session"
)

// print writes a result: value with --json, and else text.
func (a *app) print(value any, text string) error {
	if !a.json {
		_, err := io.WriteString(a.stdout, text)
		return err
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printHistory is print for text that comes from the history. In an agent's shell
// it is fenced, which marks it as a record and keeps it from being captured again.
func (a *app) printHistory(value any, text string) error {
	if text != "" && (a.getenv("CLAUDECODE") != "" || a.getenv("CODEX_THREAD_ID") != "") {
		text = session.Fence(text) + "\n"
	}
	return a.print(value, text)
}

func (a *app) warnf(format string, args ...any) {
	_, _ = fmt.Fprintf(a.stderr, "baton: "+format+"\n", args...) // there is nowhere else to say it
}

// sayf tells the user what a command is doing. With --json, stdout holds only the result.
func (a *app) sayf(format string, args ...any) {
	out := a.stdout
	if a.json {
		out = a.stderr
	}
	_, _ = fmt.Fprintf(out, format, args...) // printing the result meets the same error
}

// confirm asks before a change, unless yes is set.
func (a *app) confirm(question string, yes bool) error {
	if yes {
		return nil
	}
	_, _ = fmt.Fprintf(a.stderr, "%s [y/N] ", question)
	answer, err := bufio.NewReader(a.stdin).ReadString('\n')
	switch answer = strings.ToLower(strings.TrimSpace(answer)); {
	case answer == "y" || answer == "yes":
		return nil
	case err != nil:
		_, _ = fmt.Fprintln(a.stderr)
		return errors.New("nothing was changed, since there was no answer; --yes agrees without asking")
	}
	a.warnf("nothing was changed")
	return errReported
}

// progressBar returns a function that draws progress on a terminal, and one that clears it.
func (a *app) progressBar() (draw func(done, total int64), finish func()) {
	if file, ok := a.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil, func() {}
	}
	const width = 30
	var drawn time.Time
	draw = func(done, total int64) {
		if total > 0 && time.Since(drawn) > 50*time.Millisecond {
			drawn = time.Now()
			filled := int(done * width / total)
			_, _ = fmt.Fprintf(a.stderr, "\r\x1b[KImporting [%s%s] %s of %s", strings.Repeat("█", filled), strings.Repeat("░", width-filled), size(done), size(total))
		}
	}
	return draw, func() { _, _ = fmt.Fprint(a.stderr, "\r\x1b[K") }
}

func size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.0f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// diff shows the lines that an edit removes and adds.
func diff(before, after []byte) string {
	old, updated := lines(before), lines(after)
	// common[i][j] is the length of the longest common subsequence of old[i:] and updated[j:].
	common := make([][]int32, len(old)+1)
	for i := len(old); i >= 0; i-- {
		common[i] = make([]int32, len(updated)+1)
		for j := len(updated) - 1; j >= 0 && i < len(old); j-- {
			if common[i][j] = max(common[i+1][j], common[i][j+1]); old[i] == updated[j] {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	var out strings.Builder
	for i, j := 0, 0; i < len(old) || j < len(updated); {
		switch {
		case i < len(old) && j < len(updated) && old[i] == updated[j]:
			i, j = i+1, j+1
		case j == len(updated) || i < len(old) && common[i+1][j] >= common[i][j+1]:
			out.WriteString("  - " + old[i] + "\n")
			i++
		default:
			out.WriteString("  + " + updated[j] + "\n")
			j++
		}
	}
	return out.String()
}

// lines ignores a comma at the end of each, which appending to a list adds to the line before.
func lines(text []byte) []string {
	var all []string
	for line := range strings.Lines(string(text)) {
		all = append(all, strings.TrimRight(line, ",\r\n"))
	}
	return all
}
