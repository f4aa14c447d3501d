package consult

import (
	"strings"

	"github.com/baton/baton/internal/terminal"
)

// gate passes a reply on as it comes, but holds back all from a line that calls a tool.
type gate struct {
	pass func(string)
	held string
	// inLine is set once the current line is known to be no call.
	inLine bool
}

func (g *gate) write(text string) {
	for g.held += text; g.held != ""; {
		line, _, ended := strings.Cut(g.held, "\n")
		start := strings.TrimLeft(line, decoration)
		mayCall := func(tool string) bool {
			return strings.HasPrefix(start, tool) || !ended && strings.HasPrefix(tool, start)
		}
		if !g.inLine && (mayCall(searchTool) || mayCall(readTool)) {
			return
		}
		if g.inLine = !ended; ended {
			line += "\n"
		}
		g.held = g.held[len(line):]
		g.emit(line)
	}
}

func (g *gate) flush() {
	if g.held != "" {
		g.emit(g.held)
	}
}

// emit drops what could drive a terminal. The rest of a sequence that is split between two pieces is harmless text.
func (g *gate) emit(text string) { g.pass(terminal.Plain(strings.ReplaceAll(text, "\r", ""))) }
