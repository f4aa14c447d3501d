package hooks

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonedit"
)

// seconds is a hook's timeout, and the most that any agent allows at the end of a session.
const seconds = 3

// Layout is where an agent's hook settings differ from the usual ones.
type Layout struct {
	// Lifecycle names the events at the start, a prompt, the end of a turn and the end.
	Lifecycle []string
	// ShellTool matches the tool that runs commands.
	ShellTool string
	// Flat is set for the shape {"version":1,"hooks":{EVENT:[HANDLER]}}.
	Flat bool
	// CommandKey and TimeoutKey name a handler's members.
	CommandKey, TimeoutKey string
	// Milliseconds is set if the timeout is not in seconds.
	Milliseconds bool
	// PowerShell is set if that is what runs a hook on Windows.
	PowerShell bool
}

func (f File) events() []string {
	if f.Lifecycle == nil {
		return append([]string{"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"}, f.AfterTool...)
	}
	return slices.Concat(f.Lifecycle, f.AfterTool)
}

func (l Layout) commandKey() string { return cmp.Or(l.CommandKey, "command") }

func (l Layout) timeoutKey() string { return cmp.Or(l.TimeoutKey, "timeout") }

func (f File) command(baton agent.Command) string {
	line := commandLine(baton, f.Agent)
	if f.PowerShell && runtime.GOOS == "windows" {
		return "& " + line // a quoted path would be a mere string
	}
	return line
}

// newEntry returns what is added to an event's list.
func (f File) newEntry(event, command string) jsonedit.Object {
	timeout := seconds
	if f.Milliseconds {
		timeout *= 1000
	}
	var entry jsonedit.Object
	if slices.Contains(f.AfterTool, event) {
		entry = jsonedit.Object{{Name: "matcher", Value: cmp.Or(f.ShellTool, shellTool)}}
	}
	handler := jsonedit.Object{{Name: "type", Value: "command"}, {Name: f.commandKey(), Value: command}, {Name: f.timeoutKey(), Value: timeout}}
	if f.Flat {
		return append(handler, entry...)
	}
	return append(entry, jsonedit.Member{Name: "hooks", Value: []jsonedit.Object{handler}})
}

func (l Layout) pathOf(h Handler) []string {
	path := []string{"hooks", h.Event, strconv.Itoa(h.Group)}
	if l.Flat {
		return path
	}
	return append(path, "hooks", strconv.Itoa(h.Index))
}
