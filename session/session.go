// Package session holds the nouns that every part of baton shares.
//
// A [Session] is a sequence of [Event] values read from an agent's transcript.
// What a session did on one branch is a [Work], whose [Snapshot] is a list of
// [Item] values, each naming the events that it rests on.
//
// The JSON form of these types is what the archive stores and what commands
// print, so fields are added and never renamed.
package session

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// Key identifies a session.
type Key struct {
	Agent string `json:"agent"`
	// Source tells apart the id spaces of one agent, such as two generic files.
	Source string `json:"source,omitempty"`
	// ID is the agent's own id.
	ID string `json:"session"`
}

// Ref returns a short name that commands accept for the session.
func (k Key) Ref() string {
	// Time-ordered UUIDs share their first eight digits for a minute at a time.
	const short = len("01234567-89ab")
	switch {
	case k.Source != "":
		return k.ID + "@" + k.Source
	case len(k.ID) == 36 && k.ID[8] == '-' && k.ID[short] == '-':
		return k.ID[:short]
	default:
		return k.ID
	}
}

// Session describes one conversation.
type Session struct {
	Key
	// Parent is the id of the session that started this one as a subagent.
	Parent string `json:"parent,omitempty"`
	// ForkOf is the id of the session whose history this one began with.
	ForkOf string `json:"fork_of,omitempty"`
	Title  string `json:"title,omitempty"`
	// Scripted is set when a program, not a person at a prompt, ran the agent.
	Scripted bool      `json:"scripted,omitempty"`
	Began    time.Time `json:"began,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`
	Chat
	// Cost is the agent's own estimate for the whole session, in US dollars.
	Cost float64 `json:"cost_usd,omitempty"`
	// Archived is set while the agent has the session put away.
	Archived bool `json:"archived,omitempty"`
	// Provenance is that of its index line.
	Provenance
}

// Place says where an event happened.
type Place struct {
	// Project is the project's key.
	Project string `json:"project,omitempty"`
	// Branch is empty outside git.
	Branch   string   `json:"branch,omitempty"`
	Audience Audience `json:"audience,omitempty"`
	// Root is the top of the worktree, and Dir the folder that the agent was in.
	Root string `json:"root,omitempty"`
	Dir  string `json:"dir,omitempty"`
}

// Hash returns 16 hex digits that stand for parts. It names projects, items,
// and events that have no id of their own.
func Hash(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write([]byte(part))
		h.Write([]byte{0})
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}
