package codex

import (
	"path/filepath"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/hooks"
	"github.com/baton/baton/internal/agent/server"
	"github.com/baton/baton/internal/config"
)

// Hooks implements [agent.Installer].
func (Agent) Hooks(env config.Env) agent.Setting {
	return hooksFile{
		File:     hooks.File{Agent: name, Path: filepath.Join(folder(env), "hooks.json"), AfterTool: []string{"PostToolUse"}},
		settings: settingsFile(env),
	}
}

// Server implements [agent.Installer].
func (Agent) Server(env config.Env) agent.Setting {
	return server.File{Agent: name, Path: settingsFile(env), Format: server.TOML{}, Passed: env.DatabaseVariables()}
}

func settingsFile(env config.Env) string { return filepath.Join(folder(env), "config.toml") }

type hooksFile struct {
	hooks.File
	// settings is the file that says which hooks are trusted.
	settings string
}

func (f hooksFile) Diagnose(baton agent.Command) []agent.Problem {
	found, problems := f.Inspect(baton)
	if len(problems) > 0 {
		return problems
	}
	return checkTrust(f.settings, f.Path, found.Handlers)
}
