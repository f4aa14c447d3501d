package agent

import (
	"encoding/json"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/session"
)

// Dialect is how an agent talks to its hooks.
type Dialect interface {
	// ParseHook reads a hook's input. It reports false for one that baton ignores.
	ParseHook(payload []byte) (Hook, bool)
	// HookReply returns the output that gives context to the model and a notice
	// to the user. Either may be empty.
	HookReply(hook Hook, context, notice string) []byte
}

// Hook is one call from an agent.
type Hook struct {
	// Event is the agent's name for the moment.
	Event      string
	Moment     session.Moment
	Session    string
	Transcript string
	Dir        string
	// Source is that of the session's key, if the agent has several.
	Source string
	// Prompt is what the user typed, for [session.Prompted]. It is never stored from here.
	Prompt string
	// Command and Output are set for [session.CommandRan]. Failed is set only if the agent says so; some never do.
	Command, Output string
	Failed          bool
	// OpensAtPrompt is set if the agent does harm to context given at its start. What a
	// new session is told then comes with its first prompt.
	OpensAtPrompt bool
	// Lags is set if the agent writes its transcript a moment after it calls the hook.
	Lags bool
	// Chat is set in a conversation, and Audience is who would read what is injected
	// there. With a conversation and no audience, nothing is.
	Chat     session.Chat
	Audience session.Audience
	// Sender is the id of whoever wrote the turn, for [Identifier].
	Sender string
	// FromOwner is set with a Prompt in a conversation, if the owner is known to have written it.
	FromOwner bool
	// Unguarded is set if the agent does not keep other people out of the owner's
	// conversation. Nothing is then injected there once any of them has written.
	Unguarded bool
}

// JSONLine spells a hook's reply, which is a struct of strings and flags.
func JSONLine(reply any) []byte {
	data, _ := json.Marshal(reply) // those always encode
	return append(data, '\n')
}

// Identifier is a [Host] whose hooks' payloads do not say all that a [Hook] needs.
type Identifier interface {
	// Identify adds the rest from the agent's files: the transcript, the conversation and the audience.
	Identify(env config.Env, hook *Hook)
}
