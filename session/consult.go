package session

import "time"

// ConsultAgent is the agent that consultations are archived under.
const ConsultAgent = "consult"

// Consultation is a conversation with advisers that has not ended yet.
type Consultation struct {
	ID string `json:"session_id"`
	Place
	Began time.Time `json:"began"`
	// Active is when the last answer came.
	Active time.Time  `json:"active"`
	Turns  []Exchange `json:"turns"`
}

// Key is the one that it will have in the archive.
func (c Consultation) Key() Key { return Key{Agent: ConsultAgent, ID: c.ID} }

// Exchange is one turn of a consultation.
type Exchange struct {
	Time time.Time `json:"time"`
	// Role is the adviser who answered, and Origin says who asked.
	Role     string `json:"role"`
	Origin   Origin `json:"origin"`
	Model    string `json:"model"`
	Question string `json:"question"`
	Context  string `json:"context,omitempty"`
	Response string `json:"response"`
}

// Asked returns the question with its context.
func (e Exchange) Asked() string {
	if e.Context == "" {
		return e.Question
	}
	return e.Question + "\n\nContext:\n" + e.Context
}

// Memo is a role's decision, or its message to another.
type Memo struct {
	// Project, Audience and Time are filled in when it is recorded.
	Project  string    `json:"project"`
	Audience Audience  `json:"audience"`
	Time     time.Time `json:"time"`

	Role string `json:"role"`
	// Subject is what was decided, or what a message is about.
	Subject string `json:"subject"`
	Body    string `json:"body,omitempty"`

	// Status and Mode belong to a decision.
	Status string `json:"status,omitempty"`
	Mode   string `json:"mode,omitempty"`
	// To and Type, which is "request" or "response", belong to a message.
	To   string `json:"to,omitempty"`
	Type string `json:"type,omitempty"`
}
