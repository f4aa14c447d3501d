//go:build unix

package rig

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// A Request is one call from a client to the model.
type Request struct {
	Text string // the text of the conversation, with tool results and injected context
	Body string // the JSON as sent
}

// model is the mock. It follows the script of the current turn and never looks
// at a prompt, since injected context can quote earlier ones.
type model struct {
	url string

	mu       sync.Mutex
	script   []Step
	requests []Request
	errands  strings.Builder
	replies  int
}

// An api is one vendor's wire format.
type api interface {
	// conversation returns the messages of a request. It reports false for a
	// client's own errand, such as a title, which must not use up a step.
	conversation(body gjson.Result) (messages gjson.Result, scripted bool)
	// answer sends step, taking any identifier that it needs from id.
	answer(w http.ResponseWriter, body gjson.Result, step Step, id string)
}

func newModel(t testing.TB) *model {
	m := &model{}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", m.serve(messagesAPI{}))
	mux.Handle("POST /v1/responses", m.serve(responsesAPI{}))
	mux.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) {
		m.serve(geminiAPI{streams: strings.HasSuffix(r.PathValue("call"), ":streamGenerateContent")})(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) serve(api api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		raw, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client was killed while sending
		}
		body := gjson.ParseBytes(raw)
		messages, scripted := api.conversation(body)

		m.mu.Lock()
		defer m.mu.Unlock()
		step := Say("Done.")
		if scripted {
			step = m.nextStep()
			m.requests = append(m.requests, Request{Text: textOf(messages), Body: body.Raw})
		} else {
			m.errands.WriteString(textOf(messages))
		}
		m.replies++
		api.answer(w, body, step, fmt.Sprintf("mock%04d", m.replies))
	}
}

// Errands returns the text of all that clients have asked outside a script, as for a title.
func (w *World) Errands() string {
	w.model.mu.Lock()
	defer w.model.mu.Unlock()
	return w.model.errands.String()
}

// nextStep chooses the answer to a new request. The caller holds mu.
func (m *model) nextStep() Step {
	taken := len(m.requests)
	switch {
	case taken < len(m.script):
		return m.script[taken]
	case slices.Contains(m.script, UsageLimit()):
		return UsageLimit()
	default:
		return Say("Done.")
	}
}

// begin starts a turn with a fresh script.
func (m *model) begin(script []Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.requests = script, nil
}

// end returns the turn's requests and the number of steps that none reached.
func (m *model) end() (requests []Request, unused int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests, max(0, len(m.script)-len(m.requests))
}

// textOf gathers the prose of messages, under the keys that either API uses.
func textOf(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str + "\n"
	}
	var text strings.Builder
	if value.IsArray() {
		for _, element := range value.Array() {
			text.WriteString(textOf(element))
		}
	} else if value.IsObject() {
		for _, key := range []string{"text", "content", "output"} {
			text.WriteString(textOf(value.Get(key)))
		}
	}
	return text.String()
}

// stream sends server-sent events, each named by its own "type" field.
func stream(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", gjson.Get(event, "type").Str, event) // the client may have been killed
	}
}

func tooManyRequests(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusTooManyRequests)
	_, _ = fmt.Fprint(w, body) // the client may have been killed
}
