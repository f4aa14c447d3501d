package claudecode

import (
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	// A command that fails in a pipe, as into tail, counts as a success.
	afterTool := []string{"PostToolUse", "PostToolUseFailure"}
	return hooksFile{hooks.File{Agent: name, Path: filepath.Join(folder(env), "settings.json"), AfterTool: afterTool}}
}

// Server implements [agent.Installer].
func (Agent) Server(env config.Env) agent.Setting {
	path := stateFile(env)
	return server.File{Agent: name, Path: path, Format: server.JSON{}, Lock: path + ".lock"}
}

// stateFile is where Claude Code keeps the user's MCP servers, among much of its own.
func stateFile(env config.Env) string {
	if older := filepath.Join(folder(env), ".config.json"); safefile.Exists(older) {
		return older
	}
	return filepath.Join(env.Folder(folderVariable, "~"), ".claude.json")
}

type hooksFile struct{ hooks.File }

func (f hooksFile) Diagnose(baton agent.Command) []agent.Problem {
	found, problems := f.Inspect(baton)
	if found.Document.Get("disableAllHooks").Bool() {
		problems = append(problems, agent.HooksOff("disableAllHooks", f.Path))
	}
	return problems
}
