//go:build unix

package rig

// A Step is one answer of the model. A turn takes its steps in order, one for
// each request, and the model says "Done." if they run out.
type Step struct {
	action action
	target string // a path or a tool's name
	text   string
	fills  bool
}

// FillingTheContext makes the Messages API report with the step that 199,000
// tokens are used, so that a client compacts its history.
func (s Step) FillingTheContext() Step {
	s.fills = true
	return s
}

type action int

const (
	say action = iota
	shell
	write
	call
	mcp
	usageLimit
)

// Say replies with text, which ends the turn.
func Say(text string) Step { return Step{action: say, text: text} }

// Shell runs a command with the client's shell tool.
func Shell(command string) Step { return Step{action: shell, text: command} }

// Write writes a whole file with the client's own edit tool. A relative path
// is inside Repo. End content with a newline, since Codex would add one.
func Write(path, content string) Step { return Step{action: write, target: path, text: content} }

// Call uses a tool that only one client has. The input is JSON, except that
// Codex's "exec" takes JavaScript. Name a Codex tool in a namespace as
// "namespace.tool".
func Call(tool, input string) Step { return Step{action: call, target: tool, text: input} }

// MCP calls a tool of an MCP server, with JSON as its input.
func MCP(server, tool, input string) Step {
	return Step{action: mcp, target: "mcp__" + server + "__" + tool, text: input}
}

// UsageLimit answers 429 for the rest of the turn, however often the client
// retries. The limit has lifted by the next turn, unless that has one too.
func UsageLimit() Step { return Step{action: usageLimit} }
