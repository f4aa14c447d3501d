//go:build unix

package rig

import (
	"fmt"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// messagesAPI is Anthropic's Messages API.
type messagesAPI struct{}

func (messagesAPI) conversation(body gjson.Result) (gjson.Result, bool) {
	return body.Get("messages"), body.Get("tools.0").Exists()
}

func (api messagesAPI) answer(w http.ResponseWriter, body gjson.Result, step Step, id string) {
	if step.action == usageLimit {
		api.refuse(w)
		return
	}
	block := `{"type":"text","text":""}`
	delta := fmt.Sprintf(`{"type":"text_delta","text":%s}`, quote(step.text))
	stopReason := "end_turn"
	if step.action != say {
		tool, input := api.tool(step, body.Get("tools"))
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%s,"input":{}}`, id, quote(tool))
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, quote(input))
		stopReason = "tool_use"
	}
	usage := `{"input_tokens":100,"output_tokens":10}`
	if step.fills {
		usage = `{"input_tokens":199000,"output_tokens":10}`
	}
	stream(w,
		fmt.Sprintf(`{"type":"message_start","message":{"id":"msg_%s","type":"message","role":"assistant","model":%s,"content":[],"usage":%s}}`,
			id, body.Get("model").Raw, usage),
		fmt.Sprintf(`{"type":"content_block_start","index":0,"content_block":%s}`, block),
		fmt.Sprintf(`{"type":"content_block_delta","index":0,"delta":%s}`, delta),
		`{"type":"content_block_stop","index":0}`,
		fmt.Sprintf(`{"type":"message_delta","delta":{"stop_reason":"%s"},"usage":%s}`, stopReason, usage),
		`{"type":"message_stop"}`,
	)
}

// tool spells a step for the tools that the client offers.
func (messagesAPI) tool(step Step, offered gjson.Result) (name, input string) {
	switch step.action {
	case shell:
		tool := firstOf(offered, `#(name=="%s")`, "Bash", "bash", "shell", "exec")
		if offered.Get(`#(name=="` + tool + `").input_schema.required.#(=="description")`).Exists() {
			return tool, fmt.Sprintf(`{"command":%s,"description":"Run it"}`, quote(step.text))
		}
		return tool, fmt.Sprintf(`{"command":%s}`, quote(step.text))
	case write:
		tool := firstOf(offered, `#(name=="%s")`, "Write", "write")
		path := firstOf(offered, `#(name=="`+tool+`").input_schema.properties.%s`, "file_path", "filePath", "path")
		return tool, fmt.Sprintf(`{%q:%s,"content":%s}`, path, quote(step.target), quote(step.text))
	default:
		return step.target, step.text
	}
}

// firstOf returns the first of names with which a query finds something, or else the very first.
func firstOf(in gjson.Result, query string, names ...string) string {
	for _, name := range names {
		if in.Get(fmt.Sprintf(query, name)).Exists() {
			return name
		}
	}
	return names[0]
}

func (messagesAPI) refuse(w http.ResponseWriter) {
	w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
	w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	w.Header().Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(time.Now().Add(time.Hour).Unix()))
	tooManyRequests(w, `{"type":"error","error":{"type":"rate_limit_error","message":"The usage limit has been reached."}}`)
}
