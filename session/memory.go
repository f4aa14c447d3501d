package session

import (
	"slices"
	"time"
)

// Memory is a durable fact, decision or preference. It reaches agents only once a person has promoted it.
type Memory struct {
	// ID is its REF. It is random, and says nothing of the text.
	ID     string       `json:"id"`
	Status MemoryStatus `json:"status"`
	Kind   MemoryKind   `json:"kind"`
	Text   string       `json:"text"`
	// Offered holds its earlier wordings, so that they are not proposed again.
	Offered []string `json:"offered,omitempty"`
	// Project is empty for a memory that holds in every project.
	Project  string   `json:"project"`
	Audience Audience `json:"audience"`
	// Author wrote the text: a person, an agent or a model. Reviewer is the person who ruled on it.
	Author   string    `json:"author"`
	Reviewer string    `json:"reviewer,omitempty"`
	Proposed time.Time `json:"proposed"`
	Reviewed time.Time `json:"reviewed,omitzero"`
	Sources  []Source  `json:"sources"`
	// Supersedes lists the memories that it replaces, or as a proposal would.
	Supersedes []string `json:"supersedes"`
	// LoadedBy lists the agents that have it in their own memory files.
	LoadedBy []string `json:"loaded_by,omitempty"`
	// Device is where the reviewer ruled on it, unless that was here.
	Device string `json:"device,omitempty"`
	// Team is set if it came through a hub, which vouches for the names of its author and reviewer.
	Team bool `json:"team,omitempty"`
	// EditOf is the memory that it is an edit of, made while another device made a different one.
	EditOf string `json:"edit_of,omitempty"`
	// Beside lists the rival edits that a person has let stay with it.
	Beside []string `json:"beside,omitempty"`
}

// MemoryStatus says where a memory stands.
type MemoryStatus string

// The statuses. A rejected memory is kept so that it is not proposed again.
const (
	Proposed   MemoryStatus = "proposed"
	Promoted   MemoryStatus = "promoted"
	Rejected   MemoryStatus = "rejected"
	Superseded MemoryStatus = "superseded"
)

// MemoryKind says what sort of thing is remembered.
type MemoryKind string

// The kinds of memory.
const (
	Fact       MemoryKind = "fact"
	Decision   MemoryKind = "decision"
	Preference MemoryKind = "preference"
)

// Source is where a memory came from: some events of a session, or an agent's own memory file.
type Source struct {
	Key
	Events []string `json:"events,omitempty"`
	File   string   `json:"file,omitempty"`
}

// Strike takes a line out of all that sessions are told, and may put a person's own in its place.
type Strike struct {
	// ID is its REF.
	ID       string       `json:"id"`
	Status   StrikeStatus `json:"status"`
	Project  string       `json:"project"`
	Audience Audience     `json:"audience"`
	// Line is the item, and Line.From the session that it is from. A memory has no session, and its own id.
	Line Item      `json:"line"`
	By   string    `json:"by"`
	Time time.Time `json:"time"`
	// Sessions are those whose snapshots had the line.
	Sessions []Key `json:"sessions,omitempty"`
	// Instead is the person's own line, for that session's work on Branch. If it is only added, Line has no text.
	Instead string `json:"instead,omitempty"`
	Branch  string `json:"branch,omitempty"`
}

// Words returns the line, and the one that takes its place.
func (s Strike) Words() string {
	if s.Line.Text == "" || s.Instead == "" {
		return s.Line.Text + s.Instead
	}
	return s.Line.Text + " → " + s.Instead
}

// StrikeStatus says who has had the last word on a line.
type StrikeStatus string

// The statuses.
const (
	Hidden   StrikeStatus = "hidden"   // an agent was told that it is wrong, and a person has yet to confirm it
	Struck   StrikeStatus = "struck"   // by a person
	Restored StrikeStatus = "restored" // kept so that the same words do not hide it again
)

// Review is a person's word that a snapshot is right. It lapses when the snapshot gains a line.
type Review struct {
	Reviewer string    `json:"reviewer"`
	Time     time.Time `json:"time"`
	// Items holds the ids of what they saw.
	Items []string `json:"items"`
}

// Covers reports whether the reviewer saw all that a work says.
func (r Review) Covers(w Work) bool {
	return !slices.ContainsFunc(w.Reviewable(), func(id string) bool { return !slices.Contains(r.Items, id) })
}

// Reviewable returns the ids of a work's lines. A teammate chooses those, and could put other
// words under them after a review. So their work is also known by hashes of all that it says.
func (w Work) Reviewable() (ids []string) {
	for _, item := range w.Items {
		ids = append(ids, item.ID)
	}
	if w.Member == "" {
		return ids
	}
	for _, item := range w.Items {
		ids = append(ids, Hash(string(item.Section), item.Text, item.Quote))
	}
	// A strike may take the outcome away, which needs no new review.
	if w.Outcome != "" {
		ids = append(ids, Hash("outcome", w.Outcome))
	}
	return append(ids, Hash(append([]string{"objective", w.Objective}, w.TouchedFiles...)...))
}
