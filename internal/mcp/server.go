// Package mcp serves the history to agents over the Model Context Protocol.
// A [Server] speaks to one client on this machine, and a [Hub] to a team's over HTTP.
// Every session pays for the tools' definitions and replies, so both are short.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/agent/all"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/prose"
	"github.com/baton/baton/internal/store"
	"github.com/baton/baton/internal/terminal"
	"github.com/baton/baton/internal/worker"
	"github.com/baton/baton/session"
)

// pageBytes is the most that one reply holds.
const pageBytes = 8000

// Server serves one client.
type Server struct {
	Env config.Env
	// Dir is the client's folder.
	Dir string
	// Agent names the client if baton has hooks in it.
	Agent    string
	Audience session.Audience
	Version  string
	// Role is the adviser who answers when a call names none.
	Role string

	// mutex guards own, the session that checkpoints go to when hooks know of none.
	mutex sync.Mutex
	own   session.Key
	// closed is set while the last checkpoint was a close.
	closed bool
}

// Serve talks to a client until its input ends.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s.Dir = cmp.Or(all.Caller(s.Agent, s.Env.Getenv).Dir, s.Dir)
	server := sdk.NewServer(&sdk.Implementation{Name: "baton", Version: s.Version}, &sdk.ServerOptions{Instructions: instructions})
	addTools(server, s, func(*sdk.Tool) arguments { return nil })
	s.addConsult(server)
	defer worker.KeepSweeping(ctx, s.Env)()
	err := server.Run(ctx, newTransport(in, out))
	if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// guarded bounds the length of a call's error. A panic costs the one call, and not the server.
func guarded[Out any](call func() (Out, error)) (out Out, err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("internal error: %v", crash)
		}
	}()
	if out, err = call(); err != nil {
		err = errors.New(prose.Head(terminal.Shown(err.Error()), pageBytes/4))
	}
	return out, err
}

// read answers from the store. It is opened anew for each call, so an idle server holds nothing open.
func (s *Server) read(ctx context.Context, body func(store.Reader, config.Policy) (string, error)) (text string, err error) {
	policy, err := worker.Allowed(s.Env, s.Dir)
	if err != nil {
		return "", err
	}
	if s.Audience == session.Unknown {
		return "baton cannot tell who is asking in a chat, so it shows nothing here. Each session is given its own conversation's handoff.", nil
	}
	warning := ""
	behind := func(err error) {
		warning = "The latest turns are missing, as they could not be stored: " + err.Error() + "\n"
	}
	err = worker.Read(ctx, s.Env, behind, func(r store.Reader) (err error) {
		text, err = body(r, policy)
		return err
	})
	return warning + text, err
}

// paged returns one page of text inside the fence, and says how to get the next.
func paged(text string, page int) (string, error) {
	page = max(page, 1)
	for n := 1; ; n++ {
		head := prose.Head(text, pageBytes-session.FenceSize-len("More: call again with page 1000.\n"))
		if cut := strings.LastIndex(head, "\n"); len(head) < len(text) && cut > len(head)/2 {
			head = head[:cut+1]
		}
		switch text = text[len(head):]; {
		case n == page && text == "":
			return session.Fence(head), nil
		case n == page:
			return session.Fence(fmt.Sprintf("%s\nMore: call again with page %d.", strings.TrimRight(head, "\n"), page+1)), nil
		case text == "":
			return "", fmt.Errorf("there is no page %d; the last is %d", page, n)
		}
	}
}
