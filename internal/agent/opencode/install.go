package opencode

import (
	"bytes"
	_ "embed" // for plugin.js
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/plugin"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/config"
)

//go:embed plugin.js
var source string

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	return plugin.Plugin{Agent: name, Path: filepath.Join(settingsFolder(env), "plugins", "baton.js"), Source: source}
}

// Server implements [agent.Installer]. Both versions read this layout.
func (Agent) Server(env config.Env) agent.Setting {
	return server.File{Agent: name, Path: settingsFile(env), Format: server.JSON{Servers: "mcp", Type: "local", Joined: true}}
}

// settingsFile chooses between the two that opencode merges. One that has the server keeps it.
func settingsFile(env config.Env) string {
	plain := filepath.Join(settingsFolder(env), "opencode.json")
	commented, err := os.ReadFile(plain + "c")
	if _, missing := os.Lstat(plain); err == nil && (missing != nil || bytes.Contains(commented, []byte(`"baton"`))) {
		return plain + "c"
	}
	return plain
}
