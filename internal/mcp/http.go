package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/team"
)

// clientHeader is where a client of the older protocols repeats what it was given when it connected.
// For a hub that is only a label, by which clients that share a token are told apart.
const clientHeader = "Mcp-Session-Id"

// ErrNotOneCall is returned for a request that would get round a hub's limits.
var ErrNotOneCall = errors.New("send one JSON-RPC message a request: this server takes no batches, and holds no stream open")

// Hub serves the tools over streamable HTTP. It remembers nothing between requests, so any hub answers any of them.
type Hub struct {
	team team.Hub
	env  config.Env
	// mostQuery is the most bytes that a reading tool's arguments may have.
	mostQuery int
	handler   http.Handler
}

// NewHub returns the server of a team's store.
func NewHub(t team.Hub, env config.Env, version string, mostQuery int) *Hub {
	h := &Hub{team: t, env: env, mostQuery: mostQuery}
	server := sdk.NewServer(&sdk.Implementation{Name: "baton", Version: version}, &sdk.ServerOptions{
		Instructions: instructions + " Begin with checkpoint start, and end with checkpoint close.",
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}, // the list never changes, so nobody need listen
	})
	addTools(server, h, hubArguments)
	// The hub has checked the Host and bounded the body by now.
	h.handler = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
		&sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: -1})
	return h
}

// Reply is the answer to a request, held back so that the hub may send a status of its own instead.
type Reply struct {
	// Tool is the one that was called.
	Tool string
	// Failure is the store's, or [ErrLongQuery], and is to be sent in place of the reply.
	Failure error

	request *http.Request
	header  http.Header
	status  int
	body    bytes.Buffer
}

type replyKey struct{}

// Answer answers a request whose context has its caller.
func (h *Hub) Answer(r *http.Request) (*Reply, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	method := gjson.GetBytes(body, "method").Str
	if bytes.HasPrefix(body, []byte("[")) || method == "subscriptions/listen" {
		return nil, ErrNotOneCall
	}
	reply := &Reply{request: r, header: http.Header{}, status: http.StatusOK}
	inner := r.Clone(context.WithValue(r.Context(), replyKey{}, reply))
	inner.Body = io.NopCloser(bytes.NewReader(body))
	// Every answer is JSON, so a plain HTTP client need not offer to take a stream.
	inner.Header.Set("Accept", "application/json, text/event-stream")
	h.handler.ServeHTTP(held{reply}, inner)
	if method == "initialize" {
		reply.header.Set(clientHeader, rand.Text())
	}
	reply.Failure = cmp.Or(r.Context().Err(), reply.Failure)
	return reply, nil
}

// Send writes the reply.
func (r *Reply) Send(w http.ResponseWriter) {
	r.header.Del("Cache-Control") // the hub's own is stricter
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = r.body.WriteTo(w) // the caller has gone
}

// held writes into a reply.
type held struct{ reply *Reply }

func (h held) Header() http.Header            { return h.reply.header }
func (h held) WriteHeader(status int)         { h.reply.status = status }
func (h held) Write(data []byte) (int, error) { return h.reply.body.Write(data) }
