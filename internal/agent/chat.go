package agent

import "github.com/baton/baton/internal/config"

// Assistant is a [Host] that others than its owner may talk to.
type Assistant interface {
	// Advise returns what in the agent's settings lets one person's words reach another. None of it stops baton.
	Advise(env config.Env) []Problem
}

// IsAssistant reports whether others than its owner may talk to a host, which may be nil.
func IsAssistant(host Host) bool {
	_, is := host.(Assistant)
	return is
}
