//go:build unix

package rig

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// responsesAPI is OpenAI's Responses API, as Codex uses it. Codex's default
// model is in code mode: it reaches the shell and the editor through JavaScript.
type responsesAPI struct{}

func (responsesAPI) conversation(body gjson.Result) (gjson.Result, bool) {
	return body.Get("input"), true // without its terminal UI, Codex runs no errands
}

func (api responsesAPI) answer(w http.ResponseWriter, _ gjson.Result, step Step, id string) {
	if step.action == usageLimit {
		tooManyRequests(w, fmt.Sprintf(
			`{"error":{"type":"usage_limit_reached","message":"The usage limit has been reached.","plan_type":"plus","resets_at":%d}}`,
			time.Now().Add(time.Hour).Unix()))
		return
	}
	const usage = `{"input_tokens":100,"output_tokens":10,"total_tokens":110}`
	stream(w,
		fmt.Sprintf(`{"type":"response.created","response":{"id":"resp_%s"}}`, id),
		fmt.Sprintf(`{"type":"response.output_item.done","item":%s}`, api.item(step, id)),
		fmt.Sprintf(`{"type":"response.completed","response":{"id":"resp_%s","usage":%s}}`, id, usage),
	)
}

func (responsesAPI) item(step Step, id string) string {
	switch step.action {
	case say:
		return fmt.Sprintf(`{"type":"message","id":"msg_%s","role":"assistant","phase":"final_answer","content":[{"type":"output_text","text":%s}]}`,
			id, quote(step.text))
	case shell:
		return toolCall(id, "exec", fmt.Sprintf("text(await tools.exec_command({cmd: %s}))", quote(step.text)))
	case write:
		return toolCall(id, "exec", fmt.Sprintf("text(await tools.apply_patch(%s))", quote(addFilePatch(step.target, step.text))))
	case mcp:
		return toolCall(id, "exec", fmt.Sprintf("text(await tools.%s(%s))", step.target, step.text))
	default:
		return toolCall(id, step.target, step.text)
	}
}

func toolCall(id, tool, input string) string {
	if tool == "exec" {
		return fmt.Sprintf(`{"type":"custom_tool_call","call_id":"call_%s","name":"exec","input":%s}`, id, quote(input))
	}
	names := `"name":` + quote(tool)
	if namespace, name, ok := strings.Cut(tool, "."); ok {
		names = fmt.Sprintf(`"namespace":%s,"name":%s`, quote(namespace), quote(name))
	}
	return fmt.Sprintf(`{"type":"function_call","call_id":"call_%s",%s,"arguments":%s}`, id, names, quote(input))
}

func addFilePatch(path, content string) string {
	added := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
	return fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n%s\n*** End Patch", path, added)
}
