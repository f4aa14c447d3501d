package hooks

import (
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/shell"
)

// commandLine is what the agent's shell runs. Its ending keeps the hook silent
// and harmless where the binary is missing or dies, in sh, zsh and fish alike.
// Codex's trust is a hash of this text, so changing it makes users approve again.
func commandLine(baton agent.Command, agentName string) string {
	if runtime.GOOS == "windows" {
		return Call(baton, agentName)
	}
	return Call(baton, agentName) + " 2>/dev/null || true"
}

// Call is the bare command, for an agent that splits it into words and uses no shell.
func Call(baton agent.Command, agentName string) string {
	line := quote(baton.Binary) + " hook " + agentName
	if baton.Home != "" {
		line += " --home " + quote(baton.Home)
	}
	return line
}

// hookCommand matches a call of "BINARY hook AGENT" with nothing of the user's around it.
var hookCommand = sync.OnceValue(func() *regexp.Regexp {
	const word = `(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;&|])+`
	return regexp.MustCompile(`^(?:& )?(` + word + `) hook (\S+)(?: --home ` + word + `)?( 2>/dev/null \|\| true)?$`)
})

// IsOurs recognises the hooks of any installation of baton, wherever its binary
// was. One that was renamed is known by the rest of the line.
func IsOurs(command, agentName string) bool {
	match := hookCommand().FindStringSubmatch(command)
	if match == nil || match[2] != agentName {
		return false
	}
	binary, silenced := match[1], match[3] != ""
	return agent.NamesBaton(binary) || silenced && strings.HasPrefix(binary, "'/")
}

func quote(word string) string {
	if runtime.GOOS == "windows" {
		word = strings.ReplaceAll(word, `\`, "/")
		if strings.ContainsAny(word, " &()'^;") {
			return `"` + word + `"`
		}
		return word
	}
	return shell.Quote(word)
}
