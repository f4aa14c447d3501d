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
	// Member is the teammate whose work it is, if it came through a hub.
	Member string `json:"member,omitempty"`
	// Reviewer is the person who has marked the snapshot, as it now stands, as reviewed.
	Reviewer string `json:"reviewer,omitempty"`
}

// MachineOf returns what stands for the device of a hub's member.
func MachineOf(member string) string { return member + "'s machine" }

// MoveTo marks work as another device's. Its folders are not this machine's, even if they are spelled alike.
func (w *Work) MoveTo(device string) {
	w.Device, w.Root, w.Dir = device, device+":"+w.Root, device+":"+w.Dir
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
