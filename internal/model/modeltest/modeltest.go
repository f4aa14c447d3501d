// Package modeltest is a model server for tests, on loopback. It speaks the protocols of
// Ollama, OpenAI and Anthropic, records what it is asked, and fails on request. Start with [New].
package modeltest

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/model"
)

// Key is the key that [Server.Env] sets.
const Key = "dummy-key-for-tests"

// Providers returns the providers that the server speaks for.
func Providers() []string { return []string{"ollama", "openai", "anthropic"} }

// Request is what the server was asked.
type Request struct {
	Provider, Model string
	// System is not among the Messages, in any protocol.
	System   string
	Messages []model.Message
	Header   http.Header
	Body     gjson.Result
}

// Text returns the system prompt and all messages.
func (r Request) Text() string {
	text := r.System
	for _, m := range r.Messages {
		text += "\n" + m.Content
	}
	return text
}

// Answer is what the server does with one request.
type Answer struct {
	// Text is the model's reply.
	Text string
	// Whole sends it in one piece, even if a stream was asked for.
	Whole bool
	// CutOff says that it reached the cap on tokens.
	CutOff bool
	// Error is reported under Status; without one, under status 200 and after any Text.
	Error  string
	Status int
	Header http.Header
	// Drop ends the stream after Text as if the connection were lost. Hang sends nothing after Text.
	Drop, Hang bool
	// Raw is sent as the whole body.
	Raw string
}

// The counts that the server reports for every reply.
const (
	InputTokens  = 100
	OutputTokens = 20
)

// Server is a running mock.
type Server struct {
	URL string

	mu       sync.Mutex
	answer   func(Request) Answer
	requests []Request
	closing  chan struct{}
}

// New starts a server that lasts as long as the test, with a [Server.Script].
func New(t testing.TB, script ...Answer) *Server {
	s := &Server{closing: make(chan struct{})}
	s.Script(script...)
	listening := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		close(s.closing)
		listening.Close()
	})
	s.URL = listening.URL
	return s
}

// Script has the server give answers in order, and the last from then on.
func (s *Server) Script(answers ...Answer) {
	var mu sync.Mutex
	s.Answer(func(Request) Answer {
		mu.Lock()
		defer mu.Unlock()
		if len(answers) == 0 {
			return Answer{Text: "ok"}
		}
		next := answers[0]
		if len(answers) > 1 {
			answers = answers[1:]
		}
		return next
	})
}

// Answer has the server work out each answer. Calls may overlap, and may block.
func (s *Server) Answer(answer func(Request) Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

// Requests returns what has been asked so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Env returns the variables that point every provider at the server, and choose the model id.
func (s *Server) Env(id string) map[string]string {
	return map[string]string{
		"BATON_MODEL": id, "OLLAMA_ENDPOINT": s.URL,
		"OPENAI_BASE_URL": s.URL + "/v1", "OPENAI_API_KEY": Key,
		"ANTHROPIC_BASE_URL": s.URL, "ANTHROPIC_API_KEY": Key,
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	provider := map[string]string{"/api/chat": "ollama", "/v1/chat/completions": "openai", "/v1/messages": "anthropic"}[r.URL.Path]
	data, err := io.ReadAll(r.Body)
	if provider == "" || err != nil {
		http.NotFound(w, r)
		return
	}
	body := gjson.ParseBytes(data)
	request := Request{Provider: provider, Model: body.Get("model").Str, System: body.Get("system").Str, Header: r.Header, Body: body}
	for _, m := range body.Get("messages").Array() {
		if role, text := m.Get("role").Str, m.Get("content").String(); role == "system" {
			request.System = text
		} else {
			request.Messages = append(request.Messages, model.Message{Role: role, Content: text})
		}
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	answer := s.answer
	s.mu.Unlock()

	a := answer(request)
	maps.Copy(w.Header(), a.Header)
	if a.Status != 0 {
		w.WriteHeader(a.Status)
	}
	for _, piece := range a.pieces(provider, body.Get("stream").Bool() && !a.Whole) {
		_, _ = io.WriteString(w, piece) // the client may have given up
		_ = http.NewResponseController(w).Flush()
	}
	if a.Hang {
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
	}
}

// pieces returns the body, in the parts that are sent one by one.
func (a Answer) pieces(provider string, streamed bool) []string {
	d := dialectOf(provider, a.CutOff)
	switch {
	case a.Raw != "":
		return []string{a.Raw}
	case a.Status != 0, a.Error != "" && a.Text == "":
		return []string{fill(d.failure, a.Error)}
	case a.Hang && a.Text == "":
		return nil
	case !streamed:
		return []string{fill(d.whole, a.Text)}
	}
	objects := slices.Clone(d.opening)
	for word := range strings.SplitAfterSeq(a.Text, " ") {
		objects = append(objects, fill(d.delta, word))
	}
	if a.Error != "" {
		objects = append(objects, fill(d.failure, a.Error))
	} else if !a.Drop && !a.Hang {
		objects = append(objects, d.closing...)
	}
	for i, object := range objects {
		objects[i] = d.frame(object)
	}
	return objects
}
