package digest

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

// Two errors count as one only if their lines agree in everything but what
// changes from run to run. A wrong "seen before" is worse than none.

// BothEnds returns the start and the end of a long output, which is where errors are.
func BothEnds(output string) string {
	const each = 16000
	if len(output) <= 2*each {
		return output
	}
	return prose.Head(output, each) + "\n" + prose.Tail(output, each)
}

// SignatureOf returns what identifies the error in a command's output, or "" if
// there is none that can be told from others. failed says that the command is known to have failed.
func SignatureOf(script, output string, failed bool) string {
	lines := errorLines(output, failed)
	if len(lines) == 0 || taskOf(shell.Parse(script)) == "" {
		return ""
	}
	return signatureOf(lines)
}

func signatureOf(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	text := volatile().ReplaceAllStringFunc(strings.Join(lines, "\n"), func(found string) string {
		// Of a full path only the name counts, so that worktrees and clones agree.
		if strings.Count(found, "/") >= 2 && !strings.Contains(found, "://") {
			return path.Base(found)
		}
		return ""
	})
	vague := prose.TermsOf("error failed fail failure fatal exit status code command test make process exception assertion npm err")
	if terms := prose.TermsOf(text); len(terms)-terms.Shared(vague) < 2 {
		return ""
	}
	return session.Hash(strings.Fields(text)...)
}

var volatile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z?`, // a time
		`\B/[\w.@+-]+(/[\w.@+-]+)+`,           // a full path
		`\b\d+(\.\d+)? ?(ms|s)\b`,             // a duration
		`\b0x[0-9a-f]{6,}`,                    // an address
		`\b(line|pid) \d+`, `:\d+:\d+`, `:\d+:`, `\(\d+,\d+\)`,
	}, "|"))
})

// errorLines returns the first error of some output, with the line that tells it from its look-alikes.
func errorLines(output string, failed bool) []string {
	var lines []string
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); strings.Trim(line, "^~ ") != "" && !strings.HasPrefix(line, "Exit code ") {
			lines = append(lines, prose.Head(line, 400))
		}
	}
	i := slices.IndexFunc(lines, isPlainError)
	if i < 0 && failed {
		i = slices.IndexFunc(lines, isLikelyError)
	}
	if i < 0 {
		return nil
	}
	line, next := lines[i], strings.Join(lines[i+1:min(i+2, len(lines))], "")
	frame := -1
	for j, before := range lines[:i] {
		if strings.HasPrefix(before, `File "`) || strings.HasPrefix(before, "> ") && strings.HasPrefix(line, "E ") {
			frame = j
		}
	}
	switch {
	case strings.Contains(line, "No module named"), strings.Contains(line, "Cannot find module"):
		return []string{line} // it is the same mistake wherever the import is
	case frame >= 0:
		return append([]string{line}, lines[frame:min(frame+2, i)]...)
	case strings.HasPrefix(line, "--- FAIL"), strings.HasPrefix(line, "FAIL"), strings.HasSuffix(line, ":"),
		strings.HasPrefix(next, "at "), strings.HasPrefix(next, "--> "):
		return []string{line, next}
	}
	return []string{line}
}

// isPlainError spots a line that is an error even where the exit status is not known.
func isPlainError(line string) bool {
	head, rest, _ := strings.Cut(line, ": ")
	word := head[strings.LastIndex(head, " ")+1:]
	located := strings.Count(word, ":") == 2 && strings.Contains(word, ".") && rest != "" && !strings.HasPrefix(rest, "warning") && !strings.HasPrefix(rest, "note")
	named := (strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")) && strings.Count(head, " ") <= 4 && !strings.Contains(head, "raise ") && !strings.Contains(head, "except ")
	return located || named || strings.HasPrefix(line, "--- FAIL") || strings.HasPrefix(line, "E   ") || strings.HasPrefix(line, "error[") ||
		slices.Contains([]string{"error", "fatal", "panic", "ERROR", "FATAL", "FAIL"}, head) && rest != "" ||
		strings.Contains(line, ": error") || strings.HasSuffix(line, "command not found") || strings.HasSuffix(line, "Permission denied")
}

func isLikelyError(line string) bool {
	return prose.Words(line).HasAny("error", "err", "cannot", "can't", "could not", "couldn't", "unable to", "not found", "no such", "denied",
		"refused", "missing", "invalid", "undefined", "unknown", "not set", "required", "fail", "failed")
}

// onlyLooks lists the programs that show things. An error in their output is not theirs.
var onlyLooks = []string{
	"cd", "ls", "cat", "bat", "nl", "head", "tail", "less", "grep", "rg", "ag", "find", "fd", "sed", "awk", "cut", "sort", "uniq", "wc",
	"tee", "echo", "printf", "jq", "diff", "true", "sleep", "pwd", "which", "date", "export", "baton", "journalctl",
}

// taskOf returns the commands of a script that do its work, or "" if it only looks at things.
func taskOf(script []shell.Command) string {
	var parts []string
	for _, c := range script {
		shows := slices.Contains([]string{"log", "logs", "show", "diff", "grep", "blame", "status", "run", "pr", "issue"}, c.Sub().Name) &&
			slices.Contains([]string{"git", "gh", "kubectl"}, c.Name) || c.Name == "docker" && slices.Contains(c.Args, "logs")
		if !shows && !slices.Contains(onlyLooks, c.Name) {
			parts = append(parts, c.String())
		}
	}
	return strings.Join(parts, " && ")
}
