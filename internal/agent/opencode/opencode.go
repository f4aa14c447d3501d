// Package opencode connects baton to opencode 1 and 2.
package opencode

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/agent/plugin"
	"github.com/baton/baton/internal/config"
)

const name = "opencode"

// Agent is opencode.
type Agent struct{ plugin.Dialect }

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) {
	if isDocument(path) {
		return probeDocument(path)
	}
	return livedb.Probe(path, database{})
}

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	if isDocument(path) {
		return readDocument(path, emit)
	}
	return livedb.Read(ctx, path, cursor, database{}, emit)
}

// Present implements [agent.Finder].
func (Agent) Present(env config.Env) bool {
	return agent.Installed(settingsFolder(env), name) || len(databases(env)) > 0
}

// Transcripts implements [agent.Finder].
func (Agent) Transcripts(env config.Env) []string {
	if paths := databases(env); len(paths) > 0 {
		return paths // opencode has copied the older files into them
	}
	return agent.FilesUnder(filepath.Join(dataFolder(env), "storage", "session"), documentEnding)
}

// Near implements [agent.Finder]. One database holds the sessions of every folder.
func (Agent) Near(env config.Env, _ string, _ time.Time) []string { return databases(env) }

// Subagents implements [agent.Finder]. They are in the same database.
func (Agent) Subagents(string) []string { return nil }

// Identify implements [agent.Identifier]. A plugin is not told which database
// is in use, but its opencode has just written to it.
func (Agent) Identify(env config.Env, hook *agent.Hook) {
	var latest time.Time
	for _, path := range databases(env) {
		if info, err := livedb.Stat(path); err == nil && info.ModTime().After(latest) {
			hook.Transcript, latest = path, info.ModTime()
		}
	}
}

// Caller implements [agent.Program]. In opencode 1 it is the plugin that names the session.
func (Agent) Caller(getenv func(string) string) agent.Caller {
	id := getenv("OPENCODE_SESSION_ID")
	return agent.Caller{Shell: id != "" || getenv("OPENCODE") == "1", Session: id}
}

// Launch implements [agent.Program].
func (Agent) Launch(prompt string) []string { return []string{name, "--prompt", prompt} }

// databases returns that of each release channel, and the one that OPENCODE_DB names.
func databases(env config.Env) []string {
	folder := dataFolder(env)
	paths := slices.DeleteFunc(agent.FilesIn(folder, ".db"), func(path string) bool { return !strings.HasPrefix(filepath.Base(path), name) })
	if named := env.Getenv("OPENCODE_DB"); named != "" {
		if !filepath.IsAbs(named) {
			named = filepath.Join(folder, named)
		}
		if _, err := livedb.Stat(named); err == nil && !slices.Contains(paths, named) {
			paths = append(paths, named)
		}
	}
	return paths
}

// opencode keeps to the XDG folders on every system.
func dataFolder(env config.Env) string {
	return filepath.Join(env.Folder("XDG_DATA_HOME", "~/.local/share"), name)
}

func settingsFolder(env config.Env) string {
	return env.Folder("OPENCODE_CONFIG_DIR", filepath.Join(env.Folder("XDG_CONFIG_HOME", "~/.config"), name))
}
