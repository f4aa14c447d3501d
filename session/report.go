package session

// Report is what one device tells another of a session's work in one project. It stands in for the transcript.
type Report struct {
	Session Session `json:"session"`
	// Whole is the work that the index line is taken from.
	Whole    Work   `json:"whole"`
	Branches []Work `json:"branches"`
	// Story holds the items that only the episode has.
	Story []Item `json:"story,omitempty"`
	// Dropped is set when the user took the session out of handoffs.
	Dropped bool `json:"dropped,omitempty"`
	// Record is the sum of the record that it arrived in, by which an erasure names it.
	Record string `json:"record,omitempty"`
}

// Provenance says where something is from, if that is another device.
type Provenance struct {
	// Device is the name of that device.
	Device string `json:"device,omitempty"`
	// Reviewer is the person who has marked the snapshot, as it now stands, as reviewed.
	Reviewer string `json:"reviewer,omitempty"`
}

// Mark returns the provenance in a few words, or "" for what is from here.
func (p Provenance) Mark() string {
	switch {
	case p.Device == "":
		return ""
	case p.Reviewer == "":
		return "on " + p.Device + ", unreviewed"
	}
	return "on " + p.Device + ", reviewed by " + p.Reviewer
}
