// Package hermes connects baton to Hermes Agent, each of whose profiles is a
// folder with a database, state.db, and settings, config.yaml.
package hermes

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/livedb"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/project"
	"github.com/baton/baton/session"
)

const name, databaseName = "hermes", "state.db"

// Agent is Hermes.
type Agent struct{}

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) { return livedb.Probe(path, format{}) }

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	return livedb.Read(ctx, path, cursor, format{}, emit)
}

// Present implements [agent.Finder]. React Native's JavaScript engine is a program called hermes too, so only the folder counts.
func (Agent) Present(env config.Env) bool { return len(homesOf(env)) > 0 }

// Transcripts implements [agent.Finder].
func (Agent) Transcripts(env config.Env) []string {
	var paths []string
	for _, home := range homesOf(env) {
		if info, err := os.Stat(filepath.Join(home, databaseName)); err == nil && info.Mode().IsRegular() {
			paths = append(paths, filepath.Join(home, databaseName))
		}
	}
	return paths
}

// Near implements [agent.Finder]. Any profile may have worked in any folder.
func (a Agent) Near(env config.Env, _ string, _ time.Time) []string { return a.Transcripts(env) }

// Subagents implements [agent.Finder]. They are in their parents' database.
func (Agent) Subagents(string) []string { return nil }

// Caller implements [agent.Program].
func (Agent) Caller(getenv func(string) string) agent.Caller {
	id, platform := getenv("HERMES_SESSION_ID"), getenv("HERMES_SESSION_PLATFORM")
	caller := agent.Caller{Shell: id != "" || platform != "", Session: id}
	if home := getenv("HERMES_HOME"); id != "" && home != "" {
		caller.Source = sourceIn(home)
	}
	// A gateway's subagent is not told its chat, and a script of execute_code is told nothing at all.
	surface := cmp.Or(platform, getenv("HERMES_SESSION_SOURCE"))
	untold := getenv("_HERMES_GATEWAY") != "" && (surface == "" || !isLocal(surface)) || getenv("HERMES_RPC_SOCKET") != ""
	// A scheduled job's report may be sent to anyone.
	if untold || !isLocal(platform) || getenv("HERMES_CRON_SESSION") != "" {
		caller.Shell, caller.Audience = true, session.Unknown
	}
	return caller
}

// Launch implements [agent.Program]. Without its full-screen interface, Hermes would answer and exit.
// It runs a {!command} in a prompt, and reads in the file, page or diff that an @ names.
func (Agent) Launch(prompt string) []string {
	inert := strings.NewReplacer("{!", "{ !", "@file:", "@ file:", "@folder:", "@ folder:", "@git:", "@ git:", "@url:", "@ url:", "@diff", "@ diff", "@staged", "@ staged")
	return []string{name, "chat", "--tui", "--query", inert.Replace(prompt)}
}

// MemoryFiles implements [agent.Keeper].
func (Agent) MemoryFiles(env config.Env, root string) (files []agent.MemoryFile) {
	if root != "" {
		return nil
	}
	for _, home := range homesOf(env) {
		files = append(files, agent.MemoryFile{Path: filepath.Join(home, "memories", "MEMORY.md")}, agent.MemoryFile{Path: filepath.Join(home, "memories", "USER.md")})
	}
	return files
}

// homesOf returns the folders of Hermes's profiles, the one in use first.
func homesOf(env config.Env) []string {
	usual := "~/.hermes"
	if runtime.GOOS == "windows" {
		usual = filepath.Join(cmp.Or(env.Getenv("LOCALAPPDATA"), "~/AppData/Local"), "hermes")
	}
	inUse := env.Folder("HERMES_HOME", usual)
	root := inUse
	if profileOf(inUse) != mainProfile {
		root = filepath.Dir(filepath.Dir(inUse))
	}
	candidates := []string{inUse, root}
	for _, profile := range agent.PathsIn(filepath.Join(root, "profiles")) {
		if filepath.Base(profile)[0] != '.' {
			candidates = append(candidates, profile)
		}
	}
	var homes []string
	for _, home := range candidates {
		if info, err := os.Stat(home); err == nil && info.IsDir() && !slices.Contains(homes, home) {
			homes = append(homes, home)
		}
	}
	return homes
}

const mainProfile = "default"

func profileOf(home string) string {
	if filepath.Base(filepath.Dir(home)) == "profiles" {
		return filepath.Base(home)
	}
	return mainProfile
}

// sourceOf returns the source of a profile's sessions, whose ids another profile may have too.
func sourceOf(profile string) string {
	if profile == mainProfile {
		return ""
	}
	return profile
}

// sourceIn follows links, as is done to the path of a database before it is read.
func sourceIn(home string) string { return sourceOf(profileOf(project.RealPath(home))) }
