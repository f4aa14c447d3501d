package claudecode

import (
	"strings"
	"time"

	"github.com/baton/baton/internal/agent/jsonl"
)

// record holds the members that we use. It lasts only as long as its line.
type record struct {
	kind, subtype, uuid, session, subagent string
	dir, branch, entrypoint, title         string
	// feedback is what the user typed when turning a call down.
	feedback string
	time     time.Time

	sidechain, meta, summary, apiError, denied, automatic bool
	// personsWords is set when a refusal's text holds what the user said.
	personsWords                                      bool
	message, attachment, content, toolResult, failure jsonl.Lent
}

func (r *record) gather(fields []jsonl.Field) {
	for _, field := range fields {
		switch value := field.Value; field.Name {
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
			r.time = value.Time()
		case "isSidechain":
			r.sidechain = value.Bool()
		case "isMeta":
			r.meta = value.Bool()
		case "isCompactSummary":
			r.summary = value.Bool()
		case "isApiErrorMessage":
			r.apiError = value.Bool()
		case "toolDenialKind":
			r.denied = true
		case "userFeedback":
			r.feedback = value.Str()
		case "holdsPersonsWords":
			r.personsWords = value.Bool()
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
	content           jsonl.Lent
}

func messageOf(object jsonl.Lent) (m message) {
	for key, value := range object.Members() {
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
	if !m.content.IsList() {
		yield(blockOf(m.content))
	}
	for element := range m.content.Elements() {
		if !yield(blockOf(element)) {
			return
		}
	}
}

// block is a text, a call or a call's result.
type block struct {
	kind, text, callID, tool string
	failed                   bool
	input, output            jsonl.Lent
}

func blockOf(element jsonl.Lent) block {
	if element.IsString() {
		return block{kind: "text", text: element.Str()}
	}
	var b block
	for key, value := range element.Members() {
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
			b.failed = value.Bool()
		case "input":
			b.input = value
		case "content":
			b.output = value
		}
	}
	return b
}
