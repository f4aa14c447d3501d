//go:build unix

package rig

import "fmt"

// claudeStream speaks Claude Code's stream-json protocol.
type claudeStream struct {
	*process
	id string
}

// initialize returns once the client is ready for a prompt.
func (s *claudeStream) initialize() {
	s.w.t.Helper()
	s.send(`{"type":"control_request","request_id":"1","request":{"subtype":"initialize"}}`)
	for ready := false; !ready; {
		ready = s.next().Get("type").Str == "control_response"
	}
}

func (s *claudeStream) sessionID() string { return s.id }

func (s *claudeStream) startTurn(prompt string) {
	s.w.t.Helper()
	s.send(fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%s}}`, quote(prompt)))
}

func (s *claudeStream) startCompaction() {
	s.w.t.Helper()
	s.startTurn("/compact")
}

// summaryStep adds the tags without which Claude Code asks a second time.
func (*claudeStream) summaryStep(summary string) Step {
	return Say("<summary>" + summary + "</summary>")
}

func (s *claudeStream) awaitTurn() Turn {
	s.w.t.Helper()
	event := s.next()
	for event.Get("type").Str != "result" {
		event = s.next()
	}
	turn := Turn{SessionID: event.Get("session_id").Str}
	if denied := event.Get("permission_denials.0"); denied.Exists() {
		s.w.t.Fatalf("Claude Code refused a step; allow it under permissions in settings.json: %s", denied.Raw)
	}
	if event.Get("is_error").Bool() {
		turn.Failure = event.Get("result").Str + event.Get("errors").Raw
	} else {
		turn.Reply = event.Get("result").Str
	}
	return turn
}
