package modeltest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// dialect holds the JSON of one protocol. TEXT stands for a string.
type dialect struct {
	whole, delta, failure string
	opening, closing      []string
	frame                 func(object string) string
}

func fill(template, text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return strings.Replace(template, "TEXT", string(quoted), 1)
}

func dialectOf(provider string, cutOff bool) dialect {
	reason := func(whole, cut string) string {
		if cutOff {
			return cut
		}
		return whole
	}
	switch provider {
	case "ollama":
		end := fmt.Sprintf(`"done":true,"done_reason":%q,"prompt_eval_count":%d,"eval_count":%d}`, reason("stop", "length"), InputTokens, OutputTokens)
		return dialect{
			whole:   `{"message":{"role":"assistant","content":TEXT},` + end,
			delta:   `{"message":{"role":"assistant","content":TEXT},"done":false}`,
			closing: []string{`{"message":{"role":"assistant","content":""},` + end},
			failure: `{"error":TEXT}`,
			frame:   func(object string) string { return object + "\n" },
		}
	case "openai":
		end := fmt.Sprintf(`"finish_reason":%q}]`, reason("stop", "length"))
		usage := fmt.Sprintf(`"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, InputTokens, OutputTokens)
		return dialect{
			whole:   `{"choices":[{"index":0,"message":{"role":"assistant","content":TEXT},` + end + "," + usage,
			delta:   `{"choices":[{"index":0,"delta":{"content":TEXT},"finish_reason":null}]}`,
			closing: []string{`{"choices":[{"index":0,"delta":{},` + end + "}", `{"choices":[],` + usage, "[DONE]"},
			failure: `{"error":{"message":TEXT}}`,
			frame:   func(object string) string { return ": keep-alive\n\ndata: " + object + "\n\n" },
		}
	}
	end := fmt.Sprintf(`"stop_reason":%q`, reason("end_turn", "max_tokens"))
	return dialect{
		whole: fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"text","text":TEXT}],%s,"usage":{"input_tokens":%d,"output_tokens":%d}}`,
			end, InputTokens, OutputTokens),
		opening: []string{
			fmt.Sprintf(`{"type":"message_start","message":{"role":"assistant","content":[],"usage":{"input_tokens":%d,"output_tokens":1}}}`, InputTokens),
			`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
		},
		delta: `{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":TEXT}}`,
		closing: []string{
			`{"type":"content_block_stop","index":0}`,
			fmt.Sprintf(`{"type":"message_delta","delta":{%s},"usage":{"output_tokens":%d}}`, end, OutputTokens),
			`{"type":"message_stop"}`,
		},
		failure: `{"type":"error","error":{"type":"api_error","message":TEXT}}`,
		frame: func(object string) string {
			return "event: " + gjson.Get(object, "type").Str + "\ndata: " + object + "\n\n"
		},
	}
}
