package stream

import (
	"encoding/json"

	"github.com/baton/baton/session"
)

// A device's chain names every project that it has, so a hub is sent no links. It is sent the bare
// records of the projects that are shared with it, and answers with its own account of them.

const (
	// HubPath is the route that takes a [Request] as JSON, and gives an [Answer].
	HubPath = "/sync"
	// LargestForHub bounds one record's bytes, so that every request fits a hub's usual limit.
	LargestForHub = 4 << 20
	// MostProjects bounds the projects of one request.
	MostProjects = 500
)

// Request is what a member's device has for its hub, and how far it has read.
type Request struct {
	Version  int   `json:"version"`
	Projects []Ask `json:"projects"`
}

// Ask is the part of a request that is about one project.
type Ask struct {
	Project string `json:"project"`
	Marks
	// Deaf is set by a device that has dropped the project, and only has something to erase.
	Deaf    bool   `json:"deaf,omitempty"`
	Records []Item `json:"records,omitempty"`
}

// Marks name two links of a project's stream on the hub. They are random, so a hub that has lost one cannot seem to have it.
type Marks struct {
	// Read is the last that the device has taken, and Stored the last that there was when the hub had stored the device's records.
	Read   string `json:"read,omitempty"`
	Stored string `json:"stored,omitempty"`
}

// Item is one record on its way.
type Item struct {
	Kind    string          `json:"kind"`
	Payload json.RawMessage `json:"payload"`
	// The hub sets these. Sum is that of the record as its member wrote it, by which later records and erasures name it.
	Sum    string `json:"sum,omitempty"`
	Member string `json:"member,omitempty"`
}

// Answer has a [Reply] for each [Ask], in order.
type Answer struct {
	Version int `json:"version"`
	// Member is the name that goes with the token.
	Member   string  `json:"member"`
	Projects []Reply `json:"projects"`
}

// Reply is what a hub says of one project.
type Reply struct {
	// Right is the caller's. Without that to write, none of the records has been looked at.
	Right session.Right `json:"right,omitempty"`
	// Lost is set if the hub does not know a mark, as after a restore. It has then taken nothing and given nothing.
	Lost bool `json:"lost,omitempty"`
	Marks
	Refused []string `json:"refused,omitempty"`
	Records []Item   `json:"records,omitempty"`
	// More is set if the device should ask again.
	More bool `json:"more,omitempty"`
}
