package hermes

import (
	"strings"

	"github.com/baton/baton/internal/agent/jsonl"
)

// cutSummary splits a compaction's summary, without its instructions to the model, from any message that it was merged with.
func cutSummary(text string) (summary, rest string, found bool) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "[PRIOR CONTEXT") {
		rest, text, _ = strings.Cut(afterBrackets(text), "[END OF PRIOR CONTEXT")
		_, text, _ = strings.Cut(text, "]")
		text = strings.TrimSpace(text)
	} else if !jsonl.StartsWith(text, "[CONTEXT COMPACTION", "[CONTEXT SUMMARY]") {
		return "", "", false
	}
	if legacy, ok := strings.CutPrefix(text, "[CONTEXT SUMMARY]"); ok {
		text = strings.TrimPrefix(legacy, ":")
	} else if _, below, ok := strings.Cut(text, "\n"); ok && strings.HasPrefix(text, "[CONTEXT COMPACTION") {
		text = below
	}
	summary, after, _ := strings.Cut(text, "--- END OF CONTEXT SUMMARY")
	_, after, _ = strings.Cut(after, "---")
	return strings.TrimSpace(summary), strings.TrimSpace(rest + after), true
}

// isNotice reports whether a user's message is word from a process or a subagent in the background.
func isNotice(text string) bool {
	return jsonl.StartsWith(text, "[IMPORTANT: Background process ", "[SYSTEM: Background process ", "[ASYNC DELEGATION ")
}

// requestIn returns what a person asked for in a user's message, without what Hermes has put around it.
func requestIn(text string) string {
	text = jsonl.Without(text, "memory-context")
	for {
		rest := strings.TrimSpace(withoutPreamble(text))
		if rest == text {
			break
		}
		text = rest
	}
	for _, trailer := range []string{"\n\n[Runtime note:", "\n\n[System note:", "\n[Your active task list"} {
		text, _, _ = strings.Cut(text, trailer)
	}
	return strings.TrimSpace(text)
}

// withoutPreamble takes off the first preamble, if there is one.
func withoutPreamble(text string) string {
	firstLine, _, _ := strings.Cut(text, "\n")
	switch {
	case jsonl.StartsWith(text, "[Your active task list", "[Continuing toward ",
		"You've reached the maximum number of tool-calling iterations", "You just executed tool calls but returned an empty response"):
		return ""
	case jsonl.StartsWith(text, `[IMPORTANT: The user has invoked the "`, `[SYSTEM: The user has invoked the "`):
		return skillRequest(text)
	case jsonl.StartsWith(text, "[IMPORTANT:", "[SYSTEM:") && strings.Contains(firstLine, "skill is auto-loaded"):
		// Nothing marks the end of the skill.
		paragraphs := strings.Split(afterBrackets(text), "\n\n")
		return paragraphs[len(paragraphs)-1]
	case jsonl.StartsWith(text, "[IMPORTANT:", "[SYSTEM:", "[System:", "[System note:", "[Note:", "[Replying to", "[Triggering message id:", "[Voice channel now:", "[Voice input"):
		return afterBrackets(text)
	case jsonl.StartsWith(text, "[Recent channel messages]", "[Observed "):
		if at := max(strings.LastIndex(text, "\n[New message]"), strings.LastIndex(text, "\n[Current addressed message")); at >= 0 {
			return afterBrackets(text[at+1:])
		}
	case jsonl.StartsWith(text, "## Script Output\n", "## Script Error\n", "## Output from job '"):
		// A scheduled job's task follows the data that was gathered for it.
		if _, task, ok := strings.Cut(text, "\n```\n\n"); ok {
			return task
		}
	}
	return text
}

// skillRequest returns what was asked along with a skill, or else the command that named it.
func skillRequest(text string) string {
	const single, bundle = "alongside the skill invocation: ", "\nUser instruction: "
	if at := strings.LastIndex(text, single); at >= 0 {
		return text[at+len(single):]
	}
	if _, request, ok := strings.Cut(text, bundle); ok {
		request, _, _ = strings.Cut(request, "\n\n[Loaded as part of the ")
		return request
	}
	return "/" + strings.TrimPrefix(strings.Split(text, `"`)[1], "/")
}

// afterBrackets returns what follows the bracket that text opens with, or all of it if that is never closed.
func afterBrackets(text string) string {
	depth := 0
	for i, c := range text {
		switch c {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return text[i+1:]
			}
		}
	}
	if _, rest, ok := strings.Cut(text, "]\n\n"); ok {
		return rest
	}
	return text
}

// cutAside splits off what the user said in the middle of a turn, which Hermes adds to
// a tool's result. It counts only after whole JSON, where no tool's output can reach.
func cutAside(text string) (result, aside string) {
	result, aside, found := strings.Cut(text, "\n[OUT-OF-BAND USER MESSAGE")
	if !found || !jsonl.IsRecord(strings.TrimSpace(result)) {
		return text, ""
	}
	_, aside, _ = strings.Cut(aside, "]")
	aside, _, _ = strings.Cut(aside, "[/OUT-OF-BAND USER MESSAGE]")
	return strings.TrimSpace(result), strings.TrimSpace(aside)
}
