package agent

import "github.com/baton/baton/internal/config"

// Identifier is a [Host] whose hooks' payloads do not say all that a [Hook] needs.
type Identifier interface {
	// Identify adds the rest from the agent's files: the transcript, the conversation and the audience.
	Identify(env config.Env, hook *Hook)
}
