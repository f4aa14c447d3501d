package claudecode

import (
	"strings"
	"time"

	"github.com/baton/baton/internal/agent/jsonl"
)

// record holds the members that we use. They are gathered in one pass, since a
// search for each would cross the large ones again and again.
type record struct {
	kind, subtype, uuid, session, subagent string
	dir, branch, entrypoint, title         string
	// feedback is what the user typed when turning a call down.
	feedback string
	time     time.Time

	sidechain, meta, summary, apiError, denied, automatic bool
	// personsWords is set when a refusal's text holds what the user said.
	personsWords                                      bool
	message, attachment, content, toolResult, failure jsonl.Value
}

func (r *record) gather(object string) {
	for key, value := range jsonl.Members(object) {
		switch key {
		case "type":
			if r.kind = value.Str(); isBookkeeping(r.kind) {
				return
			}
		case "subtype":
			r.subtype = value.Str()
		case "uuid":
			r.uuid = value.Str()
		case "sessionId":
			r.session = value.Str()
		case "agentId":
			r.subagent = value.Str()
		case "cwd":
			r.dir = value.Str()
		case "gitBranch":
			r.branch = value.Str()
		case "entrypoint":
			r.entrypoint = value.Str()
		case "customTitle", "aiTitle", "summary":
			r.title = value.Str()
		case "timestamp":
			r.time = jsonl.Time(value.Parse())
		case "isSidechain":
			r.sidechain = value.Parse().Bool()
		case "isMeta":
			r.meta = value.Parse().Bool()
		case "isCompactSummary":
			r.summary = value.Parse().Bool()
		case "isApiErrorMessage":
			r.apiError = value.Parse().Bool()
		case "toolDenialKind":
			r.denied = true
		case "userFeedback":
			r.feedback = value.Str()
		case "holdsPersonsWords":
			r.personsWords = value.Parse().Bool()
		case "promptSource":
			r.automatic = value.Str() == "system"
		case "message":
			r.message = value
		case "attachment":
			r.attachment = value
		case "content":
			r.content = value
		case "error":
			r.failure = value
		case "toolUseResult":
			r.toolResult = value
		}
	}
}

// isBookkeeping knows the records that hold nothing new. Several repeat prompts and calls.
func isBookkeeping(kind string) bool {
	switch kind {
	case "queue-operation", "last-prompt", "call-started", "tools-used", "cost-state", "mode", "permission-mode",
		"atis-latch", "progress", "pr-link", "agent-name", "agent-color", "agent-setting", "tag", "worktree-state":
		return true
	}
	return strings.HasPrefix(kind, "api-request") || strings.HasPrefix(kind, "file-history-")
}

// message is what a record has of the model's API.
type message struct {
	model, stopReason string
	content           jsonl.Value
}

func messageOf(object jsonl.Value) (m message) {
	for key, value := range jsonl.Members(string(object)) {
		switch key {
		case "model":
			m.model = value.Str()
		case "stop_reason":
			m.stopReason = value.Str()
		case "content":
			m.content = value
		}
	}
	return m
}

// blocks yields a message's content as a list, even where it is one string.
func (m message) blocks(yield func(block) bool) {
	if !strings.HasPrefix(string(m.content), "[") {
		yield(blockOf(m.content))
	}
	for element := range jsonl.Elements(string(m.content)) {
		if !yield(blockOf(element)) {
			return
		}
	}
}

// block is a text, a call or a call's result.
type block struct {
	kind, text, callID, tool string
	failed                   bool
	input, output            jsonl.Value
}

func blockOf(element jsonl.Value) block {
	if strings.HasPrefix(string(element), `"`) {
		return block{kind: "text", text: element.Str()}
	}
	var b block
	for key, value := range jsonl.Members(string(element)) {
		switch key {
		case "type":
			b.kind = value.Str()
		case "text":
			b.text = value.Str()
		case "id", "tool_use_id":
			b.callID = value.Str()
		case "name":
			b.tool = value.Str()
		case "is_error":
			b.failed = value.Parse().Bool()
		case "input":
			b.input = value
		case "content":
			b.output = value
		}
	}
	return b
}
