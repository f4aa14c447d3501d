package agent

import "github.com/baton/baton/internal/config"

// Identifier is a [Host] whose hooks' payloads do not say all that a [Hook] needs.
type Identifier interface {
	// Identify adds the rest from the agent's files: the transcript, the conversation and the audience.
	Identify(env config.Env, hook *Hook)
}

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
