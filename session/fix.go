package session

import "time"

// Fix is an error that a session met, and what made it go away.
type Fix struct {
	Place
	// Signature is the same wherever the same error is met.
	Signature string `json:"signature"`
	// Error is one line of it.
	Error string    `json:"error"`
	Time  time.Time `json:"time"`
	// From and To are the numbers of the events in which it failed and then passed.
	From int `json:"from"`
	To   int `json:"to"`
	// Cure is what was changed before it passed. It is empty if the error went away by itself.
	Cure []string `json:"cure,omitempty"`
	// InVain is what was changed before it failed again in the same way.
	InVain []string `json:"in_vain,omitempty"`
	// Account is what the agent said of it.
	Account string `json:"account,omitempty"`
}
