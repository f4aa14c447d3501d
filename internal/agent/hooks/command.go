package hooks

import (
	"runtime"
	"strings"

	"github.com/baton/baton/internal/agent"
)

// commandLine is what the agent's shell runs. Its ending keeps the hook silent
// and harmless where the binary is missing or dies, in sh, zsh and fish alike.
// Codex's trust is a hash of this text, so changing it makes users approve again.
func commandLine(baton agent.Command, agentName string) string {
	line := quote(baton.Binary) + " hook " + agentName
	if baton.Home != "" {
		line += " --home " + quote(baton.Home)
	}
	if runtime.GOOS == "windows" {
		return line
	}
	return line + " 2>/dev/null || true"
}

// isOurs recognises the hooks of any installation of baton, wherever its binary was.
func isOurs(command, agentName string) bool {
	binary, rest, found := strings.Cut(command+" ", " hook "+agentName+" ")
	binary = strings.ToLower(binary[strings.LastIndexAny(binary, `/\`)+1:])
	return found && (strings.Contains(binary, "baton") || strings.HasSuffix(rest, "2>/dev/null || true ") && strings.HasSuffix(binary, "'"))
}

func quote(word string) string {
	if runtime.GOOS == "windows" {
		word = strings.ReplaceAll(word, `\`, "/")
		if strings.ContainsAny(word, " &()'^;") {
			return `"` + word + `"`
		}
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
