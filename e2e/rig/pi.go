//go:build unix

package rig

import (
	"fmt"
	"path/filepath"

	"github.com/tidwall/gjson"
)

// Pi is the pi coding agent.
type Pi struct{ w *World }

// Pi sets up pi in the World.
func (w *World) Pi() Pi {
	w.t.Helper()
	w.LinkScript("pi", Installed(w.t, "pi", "node_modules/.bin/pi"))
	w.Setenv("PI_OFFLINE", "1")
	folder := filepath.Join(w.Home, ".pi", "agent")
	w.WriteFile(filepath.Join(folder, "models.json"), fmt.Sprintf(
		`{"providers":{"mock":{"baseUrl":%s,"api":"anthropic-messages","apiKey":"dummy","models":[{"id":"mock"}]}}}`, quote(w.model.url)))
	w.WriteFile(filepath.Join(folder, "settings.json"),
		`{"defaultProvider":"mock","defaultModel":"mock","retry":{"enabled":false},"compaction":{"keepRecentTokens":1}}`)
	return Pi{w}
}

// Run is as in [Client].
func (c Pi) Run(prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	session := c.Open()
	defer session.Close()
	return session.Prompt(prompt, steps...)
}

// Resume is as in [Client].
func (c Pi) Resume(sessionID, prompt string, steps ...Step) Turn {
	c.w.t.Helper()
	session := c.Open("--session", sessionID)
	defer session.Close()
	return session.Prompt(prompt, steps...)
}

// Open is as in [Client], with more flags for pi.
func (c Pi) Open(flags ...string) *Session {
	c.w.t.Helper()
	rpc := &piRPC{process: c.w.start("pi", append([]string{"--mode", "rpc"}, flags...)...)}
	rpc.id = rpc.call(`{"type":"get_state"}`).Get("sessionId").Str
	return &Session{w: c.w, process: rpc.process, protocol: rpc}
}

// Compact has a session replace its history with whatever the model says to an errand.
// pi offers no tools then, so [Session.Compact] cannot script the summary.
func (c Pi) Compact(session *Session) {
	c.w.t.Helper()
	session.protocol.(*piRPC).call(`{"type":"compact"}`)
}

// piRPC speaks pi's RPC protocol.
type piRPC struct {
	*process
	id string
}

// call sends a command and returns the data of its response.
func (s *piRPC) call(command string) gjson.Result {
	s.w.t.Helper()
	s.send(command)
	event := s.next()
	for event.Get("type").Str != "response" {
		event = s.next()
	}
	if !event.Get("success").Bool() {
		s.w.t.Fatalf("pi refused %s: %s", command, event.Raw)
	}
	return event.Get("data")
}

func (s *piRPC) sessionID() string { return s.id }

func (s *piRPC) startTurn(prompt string) {
	s.w.t.Helper()
	s.call(fmt.Sprintf(`{"type":"prompt","message":%s}`, quote(prompt)))
}

func (s *piRPC) awaitTurn() Turn {
	s.w.t.Helper()
	turn := Turn{SessionID: s.id}
	for event := s.next(); event.Get("type").Str != "agent_settled"; event = s.next() {
		if message := event.Get("message"); event.Get("type").Str == "message_end" && message.Get("role").Str == "assistant" {
			turn.Reply, turn.Failure = message.Get("content.0.text").Str, message.Get("errorMessage").Str
		} else if event.Get("type").Str == "extension_error" {
			s.w.t.Errorf("an extension failed: %s", event.Raw)
		}
	}
	return turn
}
