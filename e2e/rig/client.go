//go:build unix

package rig

import "slices"

// A Client is a coding agent set up in a World.
type Client interface {
	// Name is "claude" or "codex", which is also the program on PATH.
	Name() string
	// HooksFile is where the client reads the user's hooks.
	HooksFile() string
	// TrustHooks approves the hooks now in HooksFile, as the user would. Codex
	// runs no others; Claude Code does not ask.
	TrustHooks()
	// AllowServer approves the tools of an MCP server, as the user would. Claude
	// Code calls no others; Codex does not ask about one that only reads.
	AllowServer(name string)
	// Run starts a session, plays one turn and exits.
	Run(prompt string, steps ...Step) Turn
	// Resume is Run in an earlier session.
	Resume(sessionID, prompt string, steps ...Step) Turn
	// Open starts a session that stays open between turns.
	Open() *Session
}

// Clients returns every client, for tests that should hold for each.
func (w *World) Clients() []Client { return []Client{w.Claude(), w.Codex()} }

// A Turn is one prompt and what came of it.
type Turn struct {
	SessionID string
	Reply     string    // the model's last words, as the client reported them
	Failure   string    // the client's message if it gave up, as after UsageLimit
	Requests  []Request // never empty
}

// FirstRequest is what the model knew before it took any step in this turn.
func (t Turn) FirstRequest() Request { return t.Requests[0] }

// LastRequest is what the model knew once it had taken every step but the last.
func (t Turn) LastRequest() Request { return t.Requests[len(t.Requests)-1] }

// play has the model follow steps while drive takes a client through a turn.
// A turn that strays from its script fails the test.
func (w *World) play(steps []Step, drive func() Turn) Turn {
	w.t.Helper()
	w.model.begin(steps)
	turn := drive()
	requests, unused := w.model.end()
	if len(requests) == 0 || unused > 0 {
		w.t.Fatalf("the turn ended after %d requests, with %d steps to go: %+v", len(requests), unused, turn)
	}
	if turn.Failure != "" && !slices.Contains(steps, UsageLimit()) {
		w.t.Fatalf("the turn failed: %s", turn.Failure)
	}
	turn.Requests = requests
	return turn
}
