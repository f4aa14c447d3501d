// Package openclaw connects baton to OpenClaw, an assistant that many people
// may talk to. Each of its agents keeps sessions as files, or in later versions
// as rows of a database. Both hold the same records, which one parser reads.
package openclaw

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/agent/pilog"
	"github.com/baton/baton/internal/agent/plugin"
	"github.com/baton/baton/internal/config"
)

const name = "openclaw"

// Agent is OpenClaw.
type Agent struct{ plugin.Dialect }

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) {
	if isDatabase(path) {
		return livedb.Probe(path, database{})
	}
	return pilog.Probe(path, pilog.OpenClaw)
}

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	if isDatabase(path) {
		return livedb.Read(ctx, path, cursor, database{}, emit)
	}
	return readFile(ctx, path, cursor, emit)
}

// isDatabase goes by the name too, so that a damaged one is reported as that.
func isDatabase(path string) bool { return filepath.Base(path) == databaseName || livedb.Is(path) }

// Present implements [agent.Finder].
func (Agent) Present(env config.Env) bool { return agent.Installed(folder(env), name) }

// Transcripts implements [agent.Finder]. Files that a migration has left behind add nothing to the database's events.
func (Agent) Transcripts(env config.Env) []string {
	var paths []string
	for _, s := range stores(env) {
		paths = slices.Concat(paths, s.files(), s.databases())
	}
	return paths
}

// Near implements [agent.Finder]. No chat belongs to a folder. A file that was
// retired before its last turn was read is no longer where the hooks said.
func (a Agent) Near(env config.Env, dir string, now time.Time) []string {
	if dir != "" {
		return nil
	}
	return slices.DeleteFunc(a.Transcripts(env), func(path string) bool { return !pilog.IsRetired(path) || !agent.IsRecent(path, now) })
}

// Subagents implements [agent.Finder]. After a migration a file may stay, while
// its session and their own go on in the database.
func (Agent) Subagents(transcript string) []string {
	if isDatabase(transcript) {
		return nil
	}
	dir := filepath.Dir(transcript)
	all := readList(filepath.Join(dir, listName))
	parent, n := all.find(func(e entry) bool { return e.fileName() == filepath.Base(transcript) })
	paths := storeOf(transcript).databases()
	for _, e := range all {
		if n > 0 && e.spawnedBy == parent.Conversation {
			paths = append(paths, filepath.Join(dir, e.fileName()))
		}
	}
	return paths
}

// Launch implements [agent.Program]. OpenClaw works in its own workspace, and not in the current folder.
func (Agent) Launch(string) []string { return nil }

func stores(env config.Env) []store {
	var all []store
	for _, path := range agent.PathsIn(filepath.Join(folder(env), "agents")) {
		all = append(all, store(path))
	}
	return all
}

func folder(env config.Env) string {
	state := ".openclaw"
	if profile := env.Getenv("OPENCLAW_PROFILE"); profile != "" && profile != "default" {
		state += "-" + profile
	}
	return env.Folder("OPENCLAW_STATE_DIR", filepath.Join(cmp.Or(env.Getenv("OPENCLAW_HOME"), "~"), state))
}

func settingsFile(env config.Env) string {
	return env.Folder("OPENCLAW_CONFIG_PATH", filepath.Join(folder(env), settingsName))
}

// Variables implements [agent.Warden].
func (Agent) Variables() []string {
	return []string{"OPENCLAW_STATE_DIR", "OPENCLAW_HOME", "OPENCLAW_PROFILE", "OPENCLAW_CONFIG_PATH", "OPENCLAW_GATEWAY_PORT"}
}
