package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/session"
)

// Deed is a call that has ended.
type Deed struct {
	Seq  int
	Tool string
	// Command is empty for a call that ran none. Programs are those of its commands that do more than look.
	Command  string
	Programs []string
	// Files are those that it edited, and Diff the lines of the edit, each after "-" or "+".
	Files, Diff []string
	// Looks is set if it only showed something, Checks if it ran tests, a linter or a build, and
	// Alters if it changed the machine or the dependencies.
	Looks, Checks, Alters bool
	// Commit is the subject of the commit that it made.
	Commit string
	Failed bool
	// Error is one line of the failure, or of one that a log showed. Signature is as in [session.Fix].
	Error, Signature string
	// Result is the last line of the output.
	Result string
}

// Edits reports whether the deed changed a file.
func (d Deed) Edits() bool { return len(d.Files) > 0 }

const errorShown = 200

// take adds the deed of a call, and the message of any commit that it made.
func (t *studied) take(call, result session.Event) {
	d, outcome := Deed{Seq: call.Seq, Tool: call.Tool.Name}, result.Tool.Outcome
	switch action := call.Tool.Action; {
	case outcome == session.Refused:
		return
	case action == session.Edit && outcome != session.Failed:
		if d.Files = lasting(call.Place, call.Tool.Files); len(d.Files) == 0 {
			return
		}
		if len(call.Tool.Files) == 1 {
			d.Diff = diffOf(call)
		}
	case action == session.Run:
		steps := stepsOf(pending{Command: call.Text, Place: call.Place, Files: call.Tool.Files}, shell.Parse(call.Text), result.Text, outcome)
		d.ran(call.Text, BothEnds(result.Text), outcome, steps)
		for _, s := range steps {
			if s.Kind == committed {
				d.Commit = s.Text
				for _, saying := range sayingsOf(call, s.Detail, true) {
					saying.Committed = true
					t.Sayings = append(t.Sayings, saying)
				}
			}
		}
	case action == "":
		d.Looks = prose.TermsOf(d.Tool).Shared(prose.TermsOf(lookingTools)) > 0
		if d.Failed = outcome == session.Failed && !d.Looks; d.Failed {
			d.Error = ErrorOf(result.Text)
		}
	default:
		return
	}
	t.Deeds = append(t.Deeds, d)
}

// lookingTools are words in the names of tools that change nothing, or only the agent's own state.
const lookingTools = "search find read list fetch extract browser view grep glob ls todo task agent memory skill skills plan ask question clarify vision wait stdin"

func (d *Deed) ran(script, output string, outcome session.Outcome, steps []step) {
	d.Command = strings.TrimSpace(script)
	for _, c := range shell.Parse(script) {
		if !inspects(c) {
			d.Programs, d.Checks, d.Alters = append(d.Programs, c.Name), d.Checks || isCheck(c), d.Alters || alters(c)
		}
	}
	failed := outcome == session.Failed
	for _, s := range steps {
		if failed = failed || s.Failed; s.Kind == edited {
			d.Files = append(d.Files, s.Files...)
		}
	}
	d.Looks = len(d.Programs) == 0 && !d.Edits()
	if d.Failed = !d.Looks && (failed || isRefusal(output) && !d.Checks && !slices.Contains(d.Programs, "git")); d.Failed {
		d.Error, d.Signature = ErrorOf(output), SignatureOf(script, output, true)
	} else if d.Looks && prose.Words(strings.ReplaceAll(script, "`", "")).HasAny("log", "logs", "journalctl", "dmesg", "syslog", "systemctl") && !strings.Contains(script, "git ") {
		d.Error = troubleIn(output)
	}
	output = strings.TrimSpace(output)
	d.Result = prose.Clip(output[strings.LastIndex(output, "\n")+1:], errorShown)
}

// inspects knows the commands that show files, or report on the machine or the repository.
func inspects(c shell.Command) bool {
	reporters := "df du ps pgrep free stat file uname env printenv id whoami hostname uptime top lsof ss netstat dig nslookup host ping tree test [ dmesg xargs tr type command"
	reports := "log logs show diff grep blame ps images history inspect get describe top status is-active list ls rev-parse rev-list ls-files ls-tree merge-base remote fetch cat-file doc env version view"
	return slices.Contains(onlyLooks, c.Name) || slices.Contains(strings.Fields(reporters), c.Name) ||
		c.Name == "gh" && !slices.Contains(c.Args, "create") && !slices.Contains(c.Args, "set") || c.Name == "docker" && slices.Contains(c.Args, "logs") ||
		c.Has("--version", "--help") || c.Name == "git" && c.Sub().Name == "branch" ||
		slices.Contains([]string{"docker", "podman", "kubectl", "systemctl", "git", "helm"}, c.Name) && slices.Contains(strings.Fields(reports), c.Sub().Name) ||
		c.Name == "go" && slices.Contains([]string{"doc", "env", "list", "version"}, c.Sub().Name)
}

// isRefusal spots the short answer of a service that says no, which a client such as curl passes on with exit status 0.
func isRefusal(output string) bool {
	const short = 500
	words := prose.Words(output)
	return len(output) < short && !words.HasAny("error null", "error false", "errors 0", "0 errors", "no errors") &&
		(strings.Contains(output, `"error":`) || strings.Contains(strings.ReplaceAll(output, " ", ""), `"errors":[{`) || words.HasAny("ok false", "success false", "unauthorized", "forbidden", "bad request", "too many requests", "bad gateway", "internal server error") ||
			words.StartsWith("error", "fatal", "traceback"))
}

// troubleIn returns the line of a log that tells of a failure, or "".
func troubleIn(log string) string {
	for line := range strings.Lines(log) {
		if isPlainError(strings.TrimSpace(line)) || isLikelyError(line) || prose.Words(line).HasAny("expired", "timeout", "timed out", "killed", "fatal", "panic", "401", "403", "429", "500", "502", "503") {
			return prose.ClipMiddle(line, errorShown)
		}
	}
	return ""
}

// ErrorOf returns the line that best tells why a command failed.
func ErrorOf(output string) string {
	if lines := errorLines(output, true); len(lines) > 0 {
		return prose.ClipMiddle(lines[0], errorShown)
	}
	output = strings.TrimSpace(output)
	return cmp.Or(troubleIn(output), prose.ClipMiddle(output[strings.LastIndex(output, "\n")+1:], errorShown))
}

// lasting returns the files that are more than an agent's scratch paper. Unlike a handoff, a study counts its settings.
func lasting(place session.Place, files []string) (kept []string) {
	for _, file := range files {
		file = relative(place, file)
		if file != "" && (!isScratch(file) || !strings.HasSuffix(file, ".md") && !strings.HasPrefix(file, "/tmp/")) {
			kept = append(kept, file)
		}
	}
	return kept
}

// diffOf returns the lines that an edit of one file removed and added.
func diffOf(call session.Event) (diff []string) {
	first := func(names ...string) []string {
		for _, name := range names {
			if value := arg(call.Tool, name); value != "" {
				return strings.Split(strings.TrimRight(value, "\n"), "\n")
			}
		}
		return nil
	}
	old, updated := first("old_string", "old_str", "oldString", "oldText"), first("new_string", "new_str", "newString", "newText", "content", "file_text")
	for len(old) > 0 && len(updated) > 0 && old[0] == updated[0] {
		old, updated = old[1:], updated[1:]
	}
	for len(old) > 0 && len(updated) > 0 && old[len(old)-1] == updated[len(updated)-1] {
		old, updated = old[:len(old)-1], updated[:len(updated)-1]
	}
	for _, line := range old {
		diff = append(diff, "-"+line)
	}
	for _, line := range updated {
		diff = append(diff, "+"+line)
	}
	for _, line := range append(first("patch", "input"), strings.Split(call.Text, "\n")...) {
		if strings.IndexAny(line, "+-") == 0 && !strings.HasPrefix(line, "+++ ") && !strings.HasPrefix(line, "--- ") {
			diff = append(diff, line)
		}
	}
	return diff
}
