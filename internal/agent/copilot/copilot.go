// Package copilot connects baton to GitHub Copilot CLI.
package copilot

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/safefile"
)

const (
	name       = "copilot-cli"
	eventsFile = "events.jsonl"
)

// Agent is Copilot CLI.
type Agent struct{}

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) {
	return jsonl.Probe(path, func(record gjson.Result) bool {
		kind := record.Get("type").Str
		return (kind == "session.start" || kind == "user.message") && record.Get("data").IsObject() && record.Get("id").Exists()
	})
}

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	return jsonl.Read(ctx, path, cursor, newParser(path), emit)
}

// Present implements [agent.Finder]. Another program is called copilot, so only the folder counts.
func (Agent) Present(env config.Env) bool { return safefile.Exists(folder(env)) }

// Transcripts implements [agent.Finder]. Older versions wrote ID.jsonl, with no folder.
func (Agent) Transcripts(env config.Env) []string {
	paths := agent.FilesIn(sessionsFolder(env), ".jsonl")
	for _, own := range agent.PathsIn(sessionsFolder(env)) {
		if path := filepath.Join(own, eventsFile); safefile.Exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Near implements [agent.Finder]. Sessions of all folders and all times lie side by side, so it
// takes those that were written to lately, and of those the ones that began in dir.
func (Agent) Near(env config.Env, dir string, now time.Time) []string {
	if !agent.IsRecent(sessionsFolder(env), now) {
		return nil // none has begun lately
	}
	var paths []string
	for _, own := range agent.PathsIn(sessionsFolder(env)) {
		if path := filepath.Join(own, eventsFile); agent.IsRecent(path, now) {
			if began := workspace(path, "cwd"); began == "" || began == dir || workspace(path, "git_root") == dir {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// workspace returns a plain value from the file that describes a transcript's session, or "".
func workspace(transcript, key string) string {
	data, _ := safefile.Read(filepath.Join(filepath.Dir(transcript), "workspace.yaml")) // older versions have none
	_, rest, _ := strings.Cut("\n"+string(data), "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(value, "\r\"'")
}

// Subagents implements [agent.Finder]. They are in their parent's file.
func (Agent) Subagents(string) []string { return nil }

// Caller implements [agent.Program].
func (Agent) Caller(getenv func(string) string) agent.Caller {
	id := getenv("COPILOT_AGENT_SESSION_ID")
	return agent.Caller{Shell: id != "" || getenv("COPILOT_CLI") != "", Session: id}
}

// Launch implements [agent.Program].
func (Agent) Launch(prompt string) []string {
	return []string{"copilot", "--interactive", agent.WithoutMentions(prompt)}
}

func folder(env config.Env) string { return env.Folder("COPILOT_HOME", "~/.copilot") }

func sessionsFolder(env config.Env) string { return filepath.Join(folder(env), "session-state") }

func transcriptOf(env config.Env, id string) string {
	return filepath.Join(sessionsFolder(env), filepath.Base(id), eventsFile)
}
