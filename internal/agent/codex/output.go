package codex

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/session"
)

type output struct {
	text    string
	outcome session.Outcome
	// process is set when the command or script was still running.
	process string
}

// parseOutput reads a call's output as the model saw it: JSON with metadata in
// older files, and a few lines of header in newer ones.
func parseOutput(raw string, action session.Action) output {
	out := output{text: raw, outcome: session.Succeeded}
	if code := gjson.Get(raw, "metadata.exit_code"); strings.HasPrefix(raw, "{") && code.Exists() {
		out.text = gjson.Get(raw, "output").Str
		if code.Int() != 0 {
			out.outcome = session.Failed
		}
		return out
	}
	header, body, found := strings.Cut(raw, "\nOutput:")
	if !found || !strings.Contains(header, "Wall time") {
		out.outcome = outcomeOfMessage(raw, action)
		return out
	}
	out.text = strings.TrimLeft(body, "\n")
	for line := range strings.SplitSeq(header, "\n") {
		if process, ok := strings.CutPrefix(line, "Process running with session ID "); ok {
			out.outcome, out.process = session.Running, process
		}
		if cell, ok := strings.CutPrefix(line, "Script running with cell ID "); ok {
			out.outcome, out.process = session.Running, cellPrefix+cell
		}
		exited := strings.HasPrefix(line, "Process exited with code ") || strings.HasPrefix(line, "Exit code: ")
		if exited && !strings.HasSuffix(line, " 0") || line == "Script failed" {
			out.outcome = session.Failed
		}
	}
	if action == session.Script && out.outcome == session.Succeeded {
		if out.process = yieldedProcess(out.text); out.process != "" {
			out.outcome = session.Running
		}
	}
	return out
}

// cellPrefix keeps the ids of running scripts apart from those of processes.
const cellPrefix = "cell "

// yieldedProcess returns the id of a command that a script left running, or "".
func yieldedProcess(printed string) string {
	for line := range strings.Lines(printed) {
		if process := gjson.Get(line, "session_id"); process.Exists() && gjson.Get(line, "chunk_id").Exists() {
			return process.String()
		}
	}
	return ""
}

// outcomeOfMessage judges an output with no header. A command or a patch that
// ran would have one, or would say "Success".
func outcomeOfMessage(message string, action session.Action) session.Outcome {
	start := message[:min(len(message), 200)]
	switch {
	case strings.Contains(start, "aborted by user"), strings.Contains(start, "rejected by user"), start == "aborted":
		return session.Refused
	case action != session.Run && action != session.Edit, strings.HasPrefix(start, "Success"):
		return session.Succeeded
	case strings.Contains(start, "failed"), strings.Contains(start, "error"), strings.Contains(start, "rejected"):
		return session.Failed
	default:
		return session.Succeeded
	}
}
