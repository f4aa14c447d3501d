package agent

import (
	"strings"
	"unicode"

	"github.com/baton/baton/session"
)

// Program is the agent as a process.
type Program interface {
	// Caller reads what the agent puts in the environment of the programs that it starts.
	Caller(getenv func(string) string) Caller
	// Launch returns the command that opens the agent for a person, in the current
	// folder and with a first prompt. The prompt is one argument, and begins with a
	// letter. It returns nil for an agent that cannot be started that way.
	Launch(prompt string) []string
}

// Caller is what an environment shows of one agent. It is zero outside that agent.
type Caller struct {
	// Shell is set in a command that the agent's model runs. What is asked there
	// does not count as the word of a person.
	Shell bool
	// Session is the session's id, if the agent gives it to its shell or its MCP servers.
	Session string
	// Source is that of the session's key, if the agent has several.
	Source string
	// Dir is the session's folder, if the agent gives it to its MCP servers.
	Dir string
	// Audience is who the command runs for, if others than the owner talk to the
	// agent: [session.Unknown] unless it says. Coding agents leave it empty.
	Audience session.Audience
}

// WithoutMentions escapes each @ that begins a word, for an agent that would read the file of that
// name into the prompt. A handoff quotes earlier words, and tools' errors too.
func WithoutMentions(prompt string) string {
	var escaped strings.Builder
	last := ' '
	for _, r := range prompt {
		if r == '@' && !unicode.IsLetter(last) && !unicode.IsDigit(last) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
		last = r
	}
	return escaped.String()
}
