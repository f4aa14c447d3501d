// Package wire is the HTTP that chat and embedding models share: where a
// provider's server is, which key may go there, and how a refusal reads.
// Call [Locate], then [Server.Post].
package wire

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/redact"
)

// The providers that are reached over HTTP.
const (
	Ollama    = "ollama"
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

// LongestReply is the most bytes that are read of one reply.
const LongestReply = 64 << 20

// Server is a provider's server, with the key that belongs to it.
type Server struct {
	provider, base, key string
}

// Locate returns a provider's server: the one at address, or else the one that the provider's
// own variables name. A provider's key goes only where its own clients would send it, so
// an address gets no key but the one given.
func Locate(env config.Env, provider, address, key string) Server {
	var usual, usualKey string
	switch provider {
	case Ollama:
		usual = cmp.Or(env.Getenv("OLLAMA_ENDPOINT"), "http://127.0.0.1:11434")
	case OpenAI:
		usual, usualKey = cmp.Or(env.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1"), env.Getenv("OPENAI_API_KEY")
	case Anthropic:
		usual, usualKey = cmp.Or(env.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com"), env.Getenv("ANTHROPIC_API_KEY")
	}
	s := Server{provider: provider, base: tidy(cmp.Or(address, usual))}
	switch {
	case key != "":
	case s.IsOpenRouter() && env.Getenv("OPENROUTER_API_KEY") != "":
		key = env.Getenv("OPENROUTER_API_KEY")
	case s.base == tidy(usual):
		key = usualKey
	}
	s.key = strings.TrimSpace(key)
	if provider != OpenAI {
		s.base = strings.TrimSuffix(s.base, "/v1") // their paths name the version, or have none
	}
	return s
}

func tidy(address string) string {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return strings.TrimRight(address, "/")
}

// IsOpenRouter reports whether the server is OpenRouter's.
func (s Server) IsOpenRouter() bool {
	return strings.HasPrefix(s.base+"/", "https://openrouter.ai/")
}

// String returns the server's address, without any credentials in it.
func (s Server) String() string {
	u, err := url.Parse(s.base)
	if err != nil {
		return "an address that is no URL"
	}
	return s.Scrub(u.Scheme + "://" + u.Host + u.Path)
}

// Scrub redacts text, and takes the server's key out of it whatever its shape.
func (s Server) Scrub(text string) string {
	const shortestKey = 8 // a placeholder such as "none" is an ordinary word
	if len(s.key) >= shortestKey {
		text = strings.ReplaceAll(text, s.key, "[redacted:key]")
	}
	return redact.Text(text)
}

// Post sends a request as JSON, and returns the body of a reply with status 200.
// Any other status is a [*Refusal].
func (s Server) Post(ctx context.Context, path string, request any) (io.ReadCloser, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.base+path, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its address is no URL") // the error would quote it, password and all
	}
	req.Header.Set("Content-Type", "application/json")
	switch {
	case s.provider == Anthropic:
		req.Header.Set("Anthropic-Version", "2023-06-01")
		req.Header.Set("X-Api-Key", s.key)
	case s.key != "":
		req.Header.Set("Authorization", "Bearer "+s.key)
	}
	response, err := (&http.Client{CheckRedirect: stayOnServer}).Do(req)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }() // it was only read

	const longestRefusal = 1 << 16
	body, _ = io.ReadAll(io.LimitReader(response.Body, longestRefusal)) // the status says enough
	refusal := cmp.Or(s.RefusalIn(body), &Refusal{Message: s.quote(string(body))})
	refusal.Status, refusal.RetryAfter = response.StatusCode, retryAfter(response.Header)
	return nil, refusal
}

// stayOnServer refuses a redirect that would take the key or the text elsewhere.
func stayOnServer(next *http.Request, before []*http.Request) error {
	const most = 5
	if first := before[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(before) > most {
		return &Refusal{
			Status:  next.Response.StatusCode,
			Message: fmt.Sprintf("the redirect to %s://%s was not followed; if it is right, set that address", next.URL.Scheme, next.URL.Host),
		}
	}
	return nil
}

// quote makes a server's words fit to be shown.
func (s Server) quote(text string) string {
	const longest = 300
	return prose.Clip(strings.Join(strings.Fields(s.Scrub(text)), " "), longest)
}
