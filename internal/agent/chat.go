package agent

import (
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// Assistant is a [Host] that others than its owner may talk to.
type Assistant interface {
	// Identify completes a hook with what its payload lacks: the transcript, the
	// conversation, and the audience that would read whatever is injected.
	Identify(env config.Env, hook *Hook)
	// Caller reports whether this process was started by the agent's tools, and
	// if so for which audience. That is [session.Unknown] unless the agent says.
	Caller(env config.Env) (session.Audience, bool)
}
