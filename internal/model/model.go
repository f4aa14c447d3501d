// Package model is baton's one client for language models: Ollama, servers that
// speak OpenAI's or Anthropic's protocol, and the user's own claude and codex commands.
//
// [Chosen] returns the model that the user chose, and [New] any other. Whatever
// [Client.Ask] sends is redacted, counted against the daily cap and entered in the ledger.
package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/model/wire"
)

// Request is a question for a model.
type Request struct {
	// Purpose, such as "close", and Role, an adviser's, label the call in the ledger.
	Purpose, Role string
	System        string
	Messages      []Message
	// Schema asks for a JSON object. Keep it plain: every property required,
	// additionalProperties false, and no limits on lengths.
	Schema json.RawMessage
	// Temperature is the model's own when nil. Anthropic's models and the commands take none.
	Temperature *float64
	// MaxTokens caps the reply; 0 means 2,000.
	MaxTokens int
	// Stream is handed the reply as it comes. Once it has been, the call is not tried again.
	Stream func(text string)
}

// Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// User returns a turn of the one who asks.
func User(text string) Message { return Message{Role: "user", Content: text} }

// Assistant returns a turn of the model's.
func Assistant(text string) Message { return Message{Role: "assistant", Content: text} }

// Reply is a model's answer.
type Reply struct {
	// Text is not redacted. If the request had a schema, it is one valid JSON object.
	Text string
	// CutOff is set when the text ends because it reached MaxTokens. With a schema that is an error.
	CutOff bool
	// The counts are the server's, or estimates where it gave none.
	InputTokens, OutputTokens int
	Took                      time.Duration
}

// Client asks one model. It is safe for concurrent use.
type Client struct {
	// ID is PROVIDER/NAME.
	ID string
	// Window is how many tokens a request and its reply may take together.
	Window int

	provider, name string
	server         wire.Server
	env            config.Env
	settings       config.ModelSettings
	now            func() time.Time
}

// The providers that are commands.
const (
	claude = "claude"
	codex  = "codex"
)

// Choice returns the id of the model that BATON_MODEL or the settings name, or "" if they name none.
func Choice(env config.Env, settings config.ModelSettings) string {
	if id := strings.TrimSpace(cmp.Or(env.Getenv("BATON_MODEL"), settings.Model)); id != "off" {
		return id
	}
	return ""
}

// Chosen returns the model that the user chose, or nil if there is none.
func Chosen(env config.Env, settings config.ModelSettings) (*Client, error) {
	id := Choice(env, settings)
	if id == "" {
		return nil, nil
	}
	return New(env, settings, id)
}

// New returns a client for PROVIDER/NAME. The settings are those that [config.LoadSettings] gave.
func New(env config.Env, settings config.ModelSettings, id string) (*Client, error) {
	provider, name, _ := strings.Cut(id, "/")
	c := &Client{ID: id, provider: provider, name: name, env: env, settings: settings, now: time.Now}
	if c.Window = usualWindow(provider); c.Window == 0 || name == "" && !c.isCommand() || strings.HasPrefix(name, "-") {
		return nil, fmt.Errorf("the model %q is not ollama/NAME, openai/NAME, anthropic/NAME, claude[/NAME] or codex[/NAME]", id)
	}
	// The table's server, key and window were written for its own provider, and for no other.
	var address, key string
	if own, _, _ := strings.Cut(cmp.Or(settings.Model, Choice(env, settings), id), "/"); own == provider {
		address, c.Window = settings.URL, cmp.Or(settings.Window, c.Window)
		if key = env.Getenv(settings.KeyEnv); key == "" && settings.KeyEnv != "" {
			return nil, fmt.Errorf("model.key_env in %s names a variable that is not set; it takes the name of one, not a key", env.SettingsFile)
		}
	}
	c.server = wire.Locate(env, provider, address, key)
	return c, nil
}

// usualWindow is a size that nearly all of a provider's models have, or 0 for an unknown provider.
func usualWindow(provider string) int {
	switch provider {
	case wire.Ollama:
		return 16_384
	case wire.OpenAI:
		return 32_768
	case wire.Anthropic, claude, codex:
		return 100_000
	}
	return 0
}

// NamesProvider reports whether an id starts with a provider, as a model's own name with a slash in it does not.
func NamesProvider(id string) bool {
	provider, _, _ := strings.Cut(id, "/")
	return usualWindow(provider) > 0
}

// Address returns the URL of the model's server, without credentials, or "" for a command.
func (c *Client) Address() string {
	if c.isCommand() {
		return ""
	}
	return c.server.String()
}

// BytesPerToken is a rule of thumb, for where no model has counted.
const BytesPerToken = 4

// Tokens estimates the size of text.
func Tokens(text string) int { return (len(text) + BytesPerToken - 1) / BytesPerToken }

func (r Request) inputTokens() int {
	tokens := Tokens(r.System)
	for _, m := range r.Messages {
		tokens += Tokens(m.Content)
	}
	return tokens
}

// Ask puts a request to the model, and tries again after a failure that may pass.
// Its error is an [*Error], unless ctx ended or the ledger could not be written.
func (c *Client) Ask(ctx context.Context, r Request) (Reply, error) {
	r = c.prepare(r)
	if tokens := r.inputTokens(); tokens >= c.Window {
		return Reply{}, c.fail(TooLong, fmt.Sprintf("about %d tokens do not fit a window of %d", tokens, c.Window))
	}
	call := Call{ID: rand.Text(), Time: c.now(), Model: c.ID, Purpose: r.Purpose, Role: r.Role}
	if err := c.reserve(ctx, call, r); err != nil {
		return Reply{}, err
	}
	reply, err := c.persist(ctx, r, &call)
	if err == nil {
		err = c.finish(r, &reply)
	}
	reply.Took = c.now().Sub(call.Time)
	if unwritten := c.settle(call, reply.Took, err); err != nil || unwritten != nil {
		return Reply{}, cmp.Or(err, unwritten)
	}
	return reply, nil
}

// prepare returns the request as it may leave the machine.
func (c *Client) prepare(r Request) Request {
	const usualReply = 2000
	r.MaxTokens = cmp.Or(r.MaxTokens, usualReply)
	r.System = c.server.Scrub(r.System)
	// A server that enforces a schema seldom shows it to the model, and some ignore it.
	if r.Schema != nil {
		r.System = strings.TrimSpace(r.System + "\n\nReply with one JSON object of this schema, and nothing else:\n" + string(r.Schema))
	}
	messages := make([]Message, len(r.Messages))
	for i, m := range r.Messages {
		messages[i] = Message{Role: m.Role, Content: c.server.Scrub(m.Content)}
	}
	r.Messages = messages
	return r
}

// finish checks that a reply is what was asked for.
func (c *Client) finish(r Request, reply *Reply) error {
	if before, after, thought := strings.Cut(reply.Text, "</think>"); thought && strings.HasPrefix(strings.TrimSpace(before), "<think>") {
		reply.Text = strings.TrimSpace(after)
	}
	empty := strings.TrimSpace(reply.Text) == ""
	switch {
	case reply.CutOff && (empty || r.Schema != nil):
		return c.fail(CutOff, fmt.Sprintf("the reply did not end within %d tokens", r.MaxTokens))
	case empty:
		return c.fail(BadReply, "the reply is empty")
	case r.Schema != nil:
		if reply.Text = objectIn(reply.Text); reply.Text == "" {
			return c.fail(BadReply, "the reply is not a JSON object")
		}
	}
	return nil
}

// objectIn returns the JSON object in text, which may have a code fence or a remark around it.
// Only the outermost counts: one from inside a broken object would pass for a whole answer.
func objectIn(text string) string {
	start := strings.IndexAny(text, "{[")
	if fence := strings.Index(text, "```"); fence >= 0 && !strings.HasPrefix(strings.TrimSpace(text), "{") {
		if inside := strings.IndexAny(text[fence:], "{["); inside >= 0 {
			start = fence + inside
		}
	}
	var object json.RawMessage
	if start < 0 || text[start] != '{' || json.NewDecoder(strings.NewReader(text[start:])).Decode(&object) != nil {
		return ""
	}
	return string(object)
}
