// Package cursor connects baton to Cursor: the editor's agent, and its command line.
package cursor

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/agent"
	"github.com/baton/baton/internal/agent/jsonl"
	"github.com/baton/baton/internal/config"
)

const (
	name               = "cursor"
	program            = "cursor-agent"
	ending, textEnding = ".jsonl", ".txt"
	transcriptsFolder  = "agent-transcripts"
	subagentsFolder    = "subagents"
)

// Agent is Cursor.
type Agent struct{}

// Name implements [agent.Reader].
func (Agent) Name() string { return name }

// Probe implements [agent.Reader].
func (Agent) Probe(path string) (agent.Probe, error) {
	if strings.HasSuffix(path, textEnding) {
		return probeText(path)
	}
	return jsonl.Probe(path, func(record gjson.Result) bool {
		role := record.Get("role").Str
		return (role == "user" || role == "assistant") && record.Get("message.content").Exists() && !record.Get("type").Exists()
	})
}

// Read implements [agent.Reader].
func (Agent) Read(ctx context.Context, path string, cursor []byte, emit func(agent.Batch) error) error {
	p := newParser(path)
	if strings.HasSuffix(path, textEnding) {
		return p.readText(emit)
	}
	return jsonl.Read(ctx, path, cursor, p, emit)
}

// Present implements [agent.Finder].
func (Agent) Present(env config.Env) bool { return agent.Installed(folder(env), program) }

// Transcripts implements [agent.Finder].
func (Agent) Transcripts(env config.Env) []string {
	var paths []string
	for _, project := range agent.PathsIn(filepath.Join(folder(env), "projects")) {
		paths = append(paths, agent.FilesUnder(filepath.Join(project, transcriptsFolder), ending, textEnding)...)
	}
	return paths
}

// Near implements [agent.Finder]. A session is filed under its workspace, in newer versions in a folder of its own.
func (Agent) Near(env config.Env, dir string, _ time.Time) []string {
	transcripts := transcriptsOf(env, dir)
	entries, _ := os.ReadDir(transcripts)
	var paths []string
	for _, entry := range entries {
		if path := filepath.Join(transcripts, entry.Name()); entry.IsDir() {
			paths = append(paths, filepath.Join(path, entry.Name()+ending))
		} else if kind := filepath.Ext(path); kind == ending || kind == textEnding {
			paths = append(paths, path)
		}
	}
	return paths
}

// Subagents implements [agent.Finder].
func (Agent) Subagents(transcript string) []string {
	if filepath.Base(filepath.Dir(transcript)) != idOf(transcript) {
		return nil
	}
	return agent.FilesIn(filepath.Join(filepath.Dir(transcript), subagentsFolder), ending)
}

// Caller implements [agent.Program]. The editor starts MCP servers outside the workspace.
func (Agent) Caller(getenv func(string) string) agent.Caller {
	id := getenv("CURSOR_CONVERSATION_ID")
	workspace, _, _ := strings.Cut(getenv("WORKSPACE_FOLDER_PATHS"), ",")
	return agent.Caller{Shell: id != "" || getenv("CURSOR_AGENT") != "", Session: id, Dir: workspace}
}

// Launch implements [agent.Program].
func (Agent) Launch(prompt string) []string { return []string{program, prompt} }

func folder(env config.Env) string { return env.Expand("~/.cursor") }

func transcriptsOf(env config.Env, workspace string) string {
	return filepath.Join(folder(env), "projects", slugOf(workspace), transcriptsFolder)
}

func idOf(transcript string) string {
	return strings.TrimSuffix(filepath.Base(transcript), filepath.Ext(transcript))
}
