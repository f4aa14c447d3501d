//go:build unix

package rig

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// appServer speaks JSON-RPC to `codex app-server`, about at most one thread.
type appServer struct {
	*process
	thread  string
	calls   int64
	backlog []gjson.Result // notifications that came ahead of a response
}

func (w *World) startAppServer() *appServer {
	w.t.Helper()
	s := &appServer{process: w.start("codex", "app-server")}
	s.call("initialize", `{"clientInfo":{"name":"rig","version":"1"},"capabilities":{"experimentalApi":true}}`)
	s.send(`{"method":"initialized"}`)
	return s
}

// call makes a request and returns its result.
func (s *appServer) call(method, params string) gjson.Result {
	s.w.t.Helper()
	s.calls++
	s.send(fmt.Sprintf(`{"id":%d,"method":%s,"params":%s}`, s.calls, quote(method), params))
	message := s.next()
	for message.Get("method").Exists() {
		s.backlog = append(s.backlog, message)
		message = s.next()
	}
	if failure := message.Get("error"); failure.Exists() {
		s.w.t.Fatalf("codex app-server: %s: %s", method, failure.Raw)
	}
	return message.Get("result")
}

func (s *appServer) notification() gjson.Result {
	s.w.t.Helper()
	if len(s.backlog) == 0 {
		return s.next()
	}
	first := s.backlog[0]
	s.backlog = s.backlog[1:]
	return first
}

func (s *appServer) sessionID() string { return s.thread }

func (s *appServer) startTurn(prompt string) {
	s.w.t.Helper()
	s.call("turn/start", fmt.Sprintf(`{"threadId":%s,"input":[{"type":"text","text":%s}]}`, quote(s.thread), quote(prompt)))
}

func (s *appServer) startCompaction() {
	s.w.t.Helper()
	s.call("thread/compact/start", fmt.Sprintf(`{"threadId":%s}`, quote(s.thread)))
}

func (*appServer) summaryStep(summary string) Step { return Say(summary) }

func (s *appServer) awaitTurn() Turn {
	s.w.t.Helper()
	turn := Turn{SessionID: s.thread}
	for {
		message := s.notification()
		method, params := message.Get("method").Str, message.Get("params")
		switch {
		case params.Get("threadId").Str != s.thread: // a subagent's, or no thread's
		case method == "item/completed" && params.Get("item.type").Str == "agentMessage":
			turn.Reply = params.Get("item.text").Str
		case method == "turn/completed":
			turn.Failure = params.Get("turn.error.message").Str
			return turn
		}
	}
}
