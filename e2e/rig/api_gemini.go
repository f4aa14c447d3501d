//go:build unix

package rig

import (
	"fmt"
	"html"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// geminiAPI is Google's generateContent, streamed or not.
type geminiAPI struct{ streams bool }

func (geminiAPI) conversation(body gjson.Result) (gjson.Result, bool) {
	var texts []string
	for _, part := range body.Get("contents.#.parts|@flatten").Array() {
		// Context from hooks arrives escaped for HTML.
		texts = append(texts, quote(html.UnescapeString(part.Get("text").Str+part.Get("functionResponse.response.output").Str)))
	}
	messages := gjson.Parse("[" + strings.Join(texts, ",") + "]")
	return messages, body.Get("tools.0.functionDeclarations.0").Exists()
}

func (api geminiAPI) answer(w http.ResponseWriter, _ gjson.Result, step Step, _ string) {
	part := fmt.Sprintf(`{"text":%s}`, quote(step.text))
	if step.action != say {
		tool, input := api.tool(step)
		part = fmt.Sprintf(`{"functionCall":{"name":%s,"args":%s}}`, quote(tool), input)
	}
	used := 100
	if step.fills {
		used = 900_000
	}
	reply := fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":10,"totalTokenCount":%d}}`, part, used, used+10)
	if api.streams {
		w.Header().Set("Content-Type", "text/event-stream")
		reply = "data: " + reply + "\n\n"
	}
	_, _ = fmt.Fprint(w, reply) // the client may have been killed
}

func (geminiAPI) tool(step Step) (name, input string) {
	switch step.action {
	case shell:
		return "run_shell_command", fmt.Sprintf(`{"command":%s}`, quote(step.text))
	case write:
		return "write_file", fmt.Sprintf(`{"file_path":%s,"content":%s}`, quote(step.target), quote(step.text))
	default:
		return strings.ReplaceAll(step.target, "__", "_"), step.text
	}
}
