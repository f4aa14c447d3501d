package opencode

import (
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
	// opencode merges the two files, and makes the second itself if it finds neither.
	path := filepath.Join(settingsFolder(env), "opencode.json")
	if !exists(path) && exists(path+"c") {
		path += "c"
	}
	return server.File{Agent: name, Path: path, Format: server.JSON{Servers: "mcp", Type: "local", Joined: true}}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
