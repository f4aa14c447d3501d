package model

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/model/wire"
)

// protocol is how a provider's server is asked, and how it answers.
type protocol struct {
	path    string
	request any
	// read takes a whole reply, or one part of a streamed one.
	read func(gjson.Result) part
}

// part is what one JSON object adds to a reply.
type part struct {
	text          string
	input, output int64
	// ends is set by the last part, and reason is the server's word for why.
	ends   bool
	reason string
}

func (c *Client) protocol(r Request, without omissions) protocol {
	if without.schema {
		r.Schema = nil
	}
	if without.temperature {
		r.Temperature = nil
	}
	switch c.provider {
	case wire.Ollama:
		return protocol{"/api/chat", c.ollamaRequest(r, without), readOllama}
	case wire.Anthropic:
		return protocol{"/v1/messages", c.anthropicRequest(r), readAnthropic}
	}
	return protocol{"/chat/completions", c.openAIRequest(r, without), readOpenAI}
}

func (r Request) withSystem() []Message {
	if r.System == "" {
		return r.Messages
	}
	return append([]Message{{Role: "system", Content: r.System}}, r.Messages...)
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []Message       `json:"messages"`
	Stream   bool            `json:"stream"`
	Format   json.RawMessage `json:"format,omitempty"`
	Think    json.RawMessage `json:"think,omitempty"`
	// Left false, these make overflow an error. Ollama would otherwise cut the prompt in silence.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Options  struct {
		Window      int      `json:"num_ctx"`
		MaxTokens   int      `json:"num_predict"`
		Temperature *float64 `json:"temperature,omitempty"`
	} `json:"options"`
}

func (c *Client) ollamaRequest(r Request, without omissions) ollamaRequest {
	o := ollamaRequest{Model: c.name, Messages: r.withSystem(), Stream: true, Format: r.Schema}
	o.Options.Window, o.Options.MaxTokens, o.Options.Temperature = c.Window, r.MaxTokens, r.Temperature
	// Thinking would use up the reply's tokens.
	switch {
	case without.thinking:
	case strings.Contains(c.name, "gpt-oss"):
		o.Think = json.RawMessage(`"low"`)
	default:
		o.Think = json.RawMessage("false")
	}
	return o
}

func readOllama(o gjson.Result) part {
	return part{
		text: o.Get("message.content").Str, input: o.Get("prompt_eval_count").Int(), output: o.Get("eval_count").Int(),
		ends: o.Get("done").Type != gjson.False, reason: o.Get("done_reason").Str,
	}
}

type openAIRequest struct {
	Model               string    `json:"model"`
	Messages            []Message `json:"messages"`
	Stream              bool      `json:"stream"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
	Temperature         *float64  `json:"temperature,omitempty"`
	StreamOptions       struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
	Format struct {
		Type   string `json:"type"`
		Schema struct {
			Name   string          `json:"name"`
			Strict bool            `json:"strict"`
			Schema json.RawMessage `json:"schema"`
		} `json:"json_schema"`
	} `json:"response_format,omitzero"`
	Provider struct {
		RequireParameters bool `json:"require_parameters"`
	} `json:"provider,omitzero"`
}

func (c *Client) openAIRequest(r Request, without omissions) openAIRequest {
	o := openAIRequest{Model: c.name, Messages: r.withSystem(), Stream: true, MaxTokens: r.MaxTokens, Temperature: r.Temperature}
	o.StreamOptions.IncludeUsage = !without.usage
	if without.maxTokens {
		o.MaxTokens, o.MaxCompletionTokens = 0, r.MaxTokens
	}
	if r.Schema != nil {
		o.Format.Type, o.Format.Schema.Name, o.Format.Schema.Strict, o.Format.Schema.Schema = "json_schema", "reply", true, r.Schema
		// OpenRouter may otherwise pick a provider that ignores the schema.
		o.Provider.RequireParameters = c.server.IsOpenRouter()
	}
	return o
}

func readOpenAI(o gjson.Result) part {
	choice := o.Get("choices.0")
	reason := choice.Get("finish_reason").Str
	return part{
		text:  choice.Get("delta.content").Str + choice.Get("message.content").Str,
		input: o.Get("usage.prompt_tokens").Int(), output: o.Get("usage.completion_tokens").Int(),
		ends: reason != "" || choice.Get("message").Exists(), reason: reason,
	}
}

// anthropicRequest has no temperature, since newer models refuse any.
type anthropicRequest struct {
	Model     string    `json:"model"`
	System    string    `json:"system,omitempty"`
	Messages  []Message `json:"messages"`
	Stream    bool      `json:"stream"`
	MaxTokens int       `json:"max_tokens"`
	Output    struct {
		Format struct {
			Type   string          `json:"type"`
			Schema json.RawMessage `json:"schema"`
		} `json:"format"`
	} `json:"output_config,omitzero"`
}

func (c *Client) anthropicRequest(r Request) anthropicRequest {
	a := anthropicRequest{Model: c.name, System: r.System, Messages: r.Messages, Stream: true, MaxTokens: r.MaxTokens}
	if r.Schema != nil {
		a.Output.Format.Type, a.Output.Format.Schema = "json_schema", r.Schema
	}
	return a
}

func readAnthropic(o gjson.Result) part {
	p := part{text: o.Get("content_block.text").Str + o.Get("delta.text").Str, reason: o.Get("stop_reason").Str + o.Get("delta.stop_reason").Str}
	for _, block := range o.Get("content").Array() {
		p.text += block.Get("text").Str
	}
	usage := o.Get("usage")
	if !usage.Exists() {
		usage = o.Get("message.usage")
	}
	p.input, p.output = anthropicInput(usage), usage.Get("output_tokens").Int()
	p.ends = p.reason != "" || o.Get("content").Exists() || o.Get("type").Str == "message_stop"
	return p
}

func anthropicInput(usage gjson.Result) int64 {
	return usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int() + usage.Get("cache_read_input_tokens").Int()
}
