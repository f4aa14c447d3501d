package session

import "time"

// The kinds of a stub, which holds the place of an event that the archive no longer has.
const (
	Expired Kind = "expired" // retention removed it
	Lost    Kind = "lost"    // it was damaged, and its transcript no longer had it
)

// IsStub reports whether only the event's place is left.
func (e Event) IsStub() bool { return e.Kind == Expired || e.Kind == Lost }

// Stub returns what is kept of an event that goes: no text, but enough that no
// import stores it again, and that forgetting its project or its sender finds it.
func (e Event) Stub(why Kind) Event {
	return Event{
		Identity: e.Identity, Seq: e.Seq, Time: e.Time.Truncate(time.Second), Kind: why, Sender: e.Sender,
		Place: Place{Project: e.Project, Audience: e.Audience},
	}
}

// Remnant is the account that a session had when its events expired. It stands in for them.
type Remnant struct {
	Whole    Work   `json:"whole"`
	Branches []Work `json:"branches"`
	// Story and Reasons hold the items that only the episode has.
	Story   []Item  `json:"story,omitempty"`
	Reasons []Item  `json:"reasons,omitempty"`
	Chunks  []Chunk `json:"chunks,omitempty"`
}
